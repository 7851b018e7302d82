"""Stata's two random-number generators, and which of them is in use."""

from knncli.engine.kiss import KissStream
from knncli.engine.random_stream import RandomStream

LARGEST_SEED = 2**31 - 1
_FIRST_VERSION_WITH_MT64 = 14


class Generators:
    """Each generator keeps its place in its stream while the other is in use."""

    def __init__(self) -> None:
        self.setting = "default"  # This is what `set rng` chose.
        self.streams = {"mt64": RandomStream(), "kiss32": KissStream()}

    def seed(self, seed: int) -> None:
        self.streams = {"mt64": RandomStream(seed), "kiss32": KissStream(seed)}

    def current(self, version: float | None) -> str:
        """Name the generator for a script that asked for this version of Stata, or for none."""
        if self.setting != "default":
            return self.setting
        if version is not None and version < _FIRST_VERSION_WITH_MT64:
            return "kiss32"
        return "mt64"
