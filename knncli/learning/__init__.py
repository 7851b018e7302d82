"""What every estimator shares: rows, transforms, decisions, folds and scores."""
