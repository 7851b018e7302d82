"""The nearest places for geonear: on a sphere of any size, or on the WGS 84 ellipsoid."""

from typing import NamedTuple

import numpy as np

from knncli.compute.workers import Workers
from knncli.files.paths import missing_extra
from knncli.learning.places import EARTH_RADIUS
from knncli.model.neighbor_index import NeighborIndex, PlacedRows
from knncli.model.uses.finding import Finder, Matches

# No distance on the ellipsoid is less than this share of that on our sphere.
LEAST_RATIO = 0.994
SPARE_PLACES = 4
GROWTH = 4
TIED_DECIMALS = 9


class PlaceFinder(NamedTuple):
    """Its distances are kilometres on a sphere of this `radius` or, with none, on the ellipsoid."""

    places: NeighborIndex
    queries: PlacedRows
    radius: float | None
    workers: Workers

    def nearest(self, count: int) -> Matches:
        if self.radius is not None:
            return self._scaled(self._on_sphere(self.queries, count))
        settled = [Matches.none()]
        waiting = self.queries
        wanted = count + SPARE_PLACES
        while len(waiting.x):
            candidates = self._on_sphere(waiting, wanted)
            found = self._on_ellipsoid(candidates)
            # Any place beyond the candidates is at least this far.
            floors = np.full(self.queries.positions[-1] + 1, np.inf)
            last = candidates.take(candidates.places() == wanted - 1)
            floors[last.rows] = last.distances * LEAST_RATIO
            found = found.take(found.places() < count)
            doubtful = np.unique(found.rows[found.distances >= floors[found.rows]])
            settled.append(found.take(~np.isin(found.rows, doubtful)))
            waiting = waiting.take(waiting.positions.searchsorted(doubtful))
            wanted *= GROWTH
        return Matches.join(*settled)

    def within(self, kilometres: float) -> Matches:
        ratio = LEAST_RATIO if self.radius is None else self.radius / EARTH_RADIUS
        found = Finder(self.places, self.queries, None, kilometres / ratio, self.workers).matches()
        if self.radius is not None:
            return self._scaled(found)
        found = self._on_ellipsoid(found)
        return found.take(found.distances.round(TIED_DECIMALS) <= kilometres)

    def _on_sphere(self, queries: PlacedRows, count: int) -> Matches:
        return Matches.of_table(
            queries.positions, self.places.nearest(queries, count, self.workers)
        )

    def _scaled(self, found: Matches) -> Matches:
        assert self.radius
        return found._replace(distances=found.distances * (self.radius / EARTH_RADIUS))

    def _on_ellipsoid(self, found: Matches) -> Matches:
        """The same pairs, measured again and put in order."""
        try:
            from pyproj import Geod
        except ImportError as error:
            raise missing_extra("ellipsoid", "geonear, ellipsoid") from error
        members = self.places.members
        by_position = members.positions.argsort()
        id_order = by_position[members.positions[by_position].searchsorted(found.neighbors)]
        start = self.queries.x[self.queries.positions.searchsorted(found.rows)]
        end = members.x[id_order]
        _, _, metres = Geod(ellps="WGS84").inv(start[:, 1], start[:, 0], end[:, 1], end[:, 0])
        distances = metres / 1000
        order = np.lexsort((id_order, distances.round(TIED_DECIMALS), found.rows))
        return found._replace(distances=distances).take(order)
