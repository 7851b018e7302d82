"""The dataset, and reading and writing files."""
