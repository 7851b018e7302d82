"""What an index is used for, apart from predicting: finding, filling gaps and spotting outliers."""
