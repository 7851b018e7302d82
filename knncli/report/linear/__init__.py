"""The tables of the models that kNN is compared with."""
