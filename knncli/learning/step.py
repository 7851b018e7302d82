"""What a step of a transform is, and the recipe that it is learned by."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from knncli.compute.arrays import Array
from knncli.learning.sample import Sample
from knncli.learning.term_functions import TERM_FUNCTIONS, TEXT

# Stands for the predictor behind a column that mixes several.
MIXED = -1


class Recipe(NamedTuple):
    """What to do. The first two fields have a flag for each predictor.

    `requested` has the setting of each step that an option asked for, under the step's name.
    `functions` names each term function, by the place of the first predictor that it reads.
    """

    standardized: tuple[bool, ...]
    indicators: tuple[bool, ...]
    requested: Mapping[str, Any] = {}
    shift_invariant: bool = True  # whether the measure lets a step move all rows alike
    omit_first: bool = False  # whether a predictor's first level goes without an indicator
    functions: Mapping[int, str] = {}
    keeps_missing: bool = False  # whether gaps stay, for a measure that takes them
    first_steps: "tuple[type[Step], ...]" = ()  # those of higher layers, which go before STEPS
    names: tuple[str, ...] = ()  # of the predictors, for a step that must not go by their order

    @property
    def texts(self) -> list[int]:
        """The places of the predictors that are text."""
        return [start for start, name in self.functions.items() if name == TEXT]

    def function_inputs(self) -> Array:
        """Flag the predictors that a term function reads."""
        flags = np.zeros(len(self.indicators), dtype=bool)
        for start, name in self.functions.items():
            flags[start : start + len(TERM_FUNCTIONS[name].arguments)] = True
        return flags


class Step:
    """What a step learned from the training rows. Its fields are arrays, and never change."""

    name: ClassVar[str]
    # How a command asks for the step, with the shortest form in capitals. A "#" is a number.
    option: ClassVar[str] = ""
    # True if it makes values that binary and categorical measures cannot take.
    makes_continuous: ClassVar[bool] = False
    # Only a step that says so is shown the outcome. Its model is then scored by folds, never on
    # rows that it has seen.
    learns_from_outcome: ClassVar[bool] = False
    # True if it sees the groups only to pool within them, which leave-one-out can undo.
    pools_within_groups: ClassVar[bool] = False

    @classmethod
    def is_wanted(cls, recipe: Recipe) -> bool:
        return cls.name in recipe.requested

    @classmethod
    def objection(cls, setting: Any) -> str:
        """What is wrong with the setting, if anything."""
        return ""

    @classmethod
    def learn(cls, recipe: Recipe, sample: Sample, sources: Array) -> Self:
        """From rows as the earlier steps left them. Column j came from predictor sources[j]."""
        raise NotImplementedError

    def apply(self, x: Array) -> Array:
        """New coordinates. Each row's must depend on that row alone, to the last bit."""
        raise NotImplementedError

    @property
    def is_last(self) -> bool:
        """Whether it leaves nothing for later steps to do."""
        return False

    def sources(self, before: Array) -> Array:
        """The predictor behind each new column."""
        return before
