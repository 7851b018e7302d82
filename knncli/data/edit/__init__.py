"""Steps that make a new dataset from old ones."""
