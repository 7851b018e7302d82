"""Commands for the models that kNN is compared with."""
