"""Commands that fit and keep models."""
