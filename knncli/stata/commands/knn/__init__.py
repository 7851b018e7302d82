"""Commands that use neighbours, and their options."""
