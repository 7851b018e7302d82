"""Reading any data as a model's columns."""
