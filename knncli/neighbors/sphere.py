"""Distances over the surface of a sphere. They are searched as straight lines through it."""

import numpy as np

from knncli.compute.arrays import Array, ComputeError, magnitude
from knncli.learning.places import on_unit_sphere
from knncli.neighbors.measures import Minkowski

# Sines are good to about 1e-16 of the radius, so nearer than this share of it, places tie.
SAME_PLACE = 1e-13
# In radians, with room for rounding to float32.
LARGEST_LATITUDE = np.pi / 2 + 1e-6
LARGEST_LONGITUDE = 2 * np.pi + 1e-6


class GreatCircle(Minkowski):
    """For points in space that lie on a sphere about the origin."""

    def __init__(self, radius: float) -> None:
        super().__init__(2)
        self.radius = radius
        self.absolute_tie = SAME_PLACE * radius

    def report(self, distance: Array) -> Array:
        diameter = 2 * self.radius
        return diameter * np.arcsin(np.minimum(self.zeroed(distance) / diameter, 1))

    def for_votes(self, distance: Array) -> Array:
        return self.report(distance)

    def unreport(self, dissimilarity: float) -> float:
        diameter = 2 * self.radius
        return float(diameter * np.sin(min(dissimilarity / diameter, np.pi / 2)))


class Haversine(GreatCircle):
    """scikit-learn's metric: latitude and longitude in radians, and distances in radians too."""

    shift_invariant = False

    def __init__(self) -> None:
        super().__init__(1)

    def prepare(self, rows: Array) -> Array:
        if rows.shape[1] != 2:
            raise ComputeError("haversine needs two columns: latitude and longitude, in radians")
        latitudes, longitudes = rows.T
        if magnitude(latitudes) > LARGEST_LATITUDE or magnitude(longitudes) > LARGEST_LONGITUDE:
            raise ComputeError(
                "haversine takes radians, latitude first, and these are out of range; "
                "numpy.radians converts degrees"
            )
        return on_unit_sphere(rows)
