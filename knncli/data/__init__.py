"""The dataset, which is never changed in place."""
