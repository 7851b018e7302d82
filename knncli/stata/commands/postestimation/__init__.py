"""Commands that use the last model."""
