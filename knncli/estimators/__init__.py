"""scikit-learn estimators, on the same model as the commands. Only they need scikit-learn."""

from knncli.estimators.classifier import KNNClassifier
from knncli.estimators.imputer import KNNImputer
from knncli.estimators.nearest_neighbors import NearestNeighbors
from knncli.estimators.outlier_factor import LocalOutlierFactor
from knncli.estimators.regressor import KNNRegressor

__all__ = ["KNNClassifier", "KNNImputer", "KNNRegressor", "LocalOutlierFactor", "NearestNeighbors"]
