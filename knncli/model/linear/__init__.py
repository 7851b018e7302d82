"""regress, logit, LDA and PCA, on named variables."""
