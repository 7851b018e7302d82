"""scikit-learn estimators, on the same model as the commands. Only they need scikit-learn."""

from knncli.estimators.classifier import KNNClassifier
from knncli.estimators.regressor import KNNRegressor

__all__ = ["KNNClassifier", "KNNRegressor"]
