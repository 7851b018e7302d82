"""The models that kNN is compared with, on arrays."""
