"""A scan of a few queries, to choose its filter and to see how near their neighbours are."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import PIECE, Array, evenly, slices
from knncli.neighbors.search.one_pass_scan import plain_scan
from knncli.neighbors.search.problem import Problem
from knncli.neighbors.search.scan import Scan

TRIAL_QUERIES = 16
PROBE_TILE = 8192
POINTS_FOR_MEDIAN = 99


class Probe(NamedTuple):
    """What a scan meets on a typical query."""

    scan: Scan
    # The time to apply the filter to every point, and to check the extra ones that get through.
    sweeping_nanoseconds: float
    checking_nanoseconds: float
    # The distance of the kth neighbour, as a share of the median distance.
    nearness: float

    @property
    def nanoseconds(self) -> float:
        return self.sweeping_nanoseconds + self.checking_nanoseconds


def best_filter(problem: Problem) -> Probe:
    """Try ever more precise filters, until one lets few enough points through."""
    probes = []
    for keys in problem.measure.filters(problem.queries, problem.points):
        probe = _probe(plain_scan(problem, keys))
        probes.append(probe)
        if probe.checking_nanoseconds < probe.sweeping_nanoseconds:
            break
    return min(probes, key=lambda probe: probe.nanoseconds)


def _probe(scan: Scan) -> Probe:
    """Apply the scan's filter to a few queries and all the points."""
    count, columns = scan.problem.points.shape
    k = scan.problem.k_points
    sample = evenly(len(scan.problem.queries), TRIAL_QUERIES)
    candidates = 0
    nearness = []
    for part in slices(len(sample), 4 * PIECE // count):
        queries = sample[part]
        left = scan.filter.left[queries]
        right = scan.filter.right
        keys = np.hstack([scan.filter.tile(left, right[cut]) for cut in slices(count, PROBE_TILE)])
        kth_keys = np.partition(keys, k - 1, axis=1)[:, k - 1]
        candidates += int(np.count_nonzero(keys <= scan.loosen(kth_keys, queries)[:, None]))
        nearness += _nearness(scan, queries, keys, kth_keys).tolist()
    extra_candidates = candidates / len(sample) - 2 * k
    nanoseconds_per_check = 50 + 2 * columns
    return Probe(
        scan,
        sweeping_nanoseconds=count * scan.filter.nanoseconds,
        checking_nanoseconds=extra_candidates * nanoseconds_per_check,
        nearness=sum(nearness) / len(sample),
    )


def _nearness(scan: Scan, queries: Array, keys: Array, kth_keys: Array) -> Array:
    """For each query, the distance of its kth neighbour as a share of its median distance."""
    sampled = np.sort(keys[:, evenly(keys.shape[1], POINTS_FOR_MEDIAN)], axis=1)
    median_keys = sampled[:, sampled.shape[1] // 2]
    with np.errstate(all="ignore"):
        near = scan.filter.farthest(kth_keys.astype(float), queries)
        typical = scan.filter.farthest(median_keys.astype(float), queries)
        return np.nan_to_num(near / typical)
