"""Latitude and longitude as points in space, where the poles and the date line are no edge."""

import numpy as np

from knncli.compute.arrays import Array

EARTH_RADIUS = 6371.0  # in kilometres


def on_unit_sphere(radians: Array) -> Array:
    """From columns of latitude and longitude to x, y and z."""
    latitude, longitude = radians.T
    from_axis = np.cos(latitude)
    points = np.empty((len(radians), 3))
    np.multiply(from_axis, np.cos(longitude), out=points[:, 0])
    np.multiply(from_axis, np.sin(longitude), out=points[:, 1])
    np.sin(latitude, out=points[:, 2])
    return points


def on_earth(degrees: Array) -> Array:
    """The same in kilometres. Each place has one point, however its longitude is written."""
    latitude, longitude = degrees.T
    radians = np.radians(degrees)
    radians[longitude == -180, 1] = np.pi
    radians[np.abs(latitude) == 90, 1] = 0
    radians[np.isnan(longitude)] = np.nan
    points = on_unit_sphere(radians)
    points *= EARTH_RADIUS
    return points
