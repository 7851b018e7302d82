"""What expressions and macros need from a run. The runtime's workspace supplies it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.data.matrix import Matrix
from knncli.stata.language.expression_parser import Node
from knncli.stata.language.expressions.regex_memory import RegexMemory
from knncli.stats.random_numbers import RandomStream


class HasSample(Protocol):
    """A fitted model, as far as e(sample) is concerned."""

    def in_sample(self, data: Dataset, /) -> Array:
        """Say of each row whether the model was fitted to it."""


class MacroFrame(Protocol):
    """The running do-file, or the top level."""

    @property
    def locals(self) -> dict[str, str]: ...

    @property
    def folder(self) -> Path | None: ...


class Context(Protocol):
    """The state of a run. Its parts are properties because the language never replaces them."""

    @property
    def data(self) -> Dataset: ...

    @property
    def estimates(self) -> HasSample | None: ...

    @property
    def frame(self) -> MacroFrame: ...

    @property
    def globals(self) -> Mapping[str, str]: ...

    @property
    def scalars(self) -> Mapping[str, float | str]: ...

    @property
    def matrices(self) -> Mapping[str, Matrix]: ...

    @property
    def regex_memory(self) -> RegexMemory: ...

    @property
    def rc(self) -> int: ...

    @property
    def random(self) -> RandomStream: ...

    @property
    def folder(self) -> Path: ...

    def stored_value(self, kind: str, name: str, /) -> Any:
        """Give a result in r(), e(), s() or c(), or None if Stata would not have it either."""

    def stored_matrix(self, node: Node, /) -> Matrix | None:
        """Give the matrix that a name, r(name) or e(name) stands for, if there is one."""
