"""From text to parsed commands and the values of their expressions."""
