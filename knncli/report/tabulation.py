"""Tables of frequencies."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.data.matrix import Matrix
from knncli.engine.arrays import Array
from knncli.report import text
from knncli.report.result import Result


@dataclass(eq=False, repr=False)
class OneWay(Result):
    title: str
    labels: list[str]
    counts: Array

    def values(self) -> dict[str, Any]:
        return {
            "N": float(self.counts.sum()),
            "r": len(self.labels),
            "counts": Matrix(self.counts[:, None], self.labels, ["Freq"]),
        }

    def lines(self) -> Iterator[str]:
        labels = [text.one_line(label) for label in self.labels]
        stub, total = text.widest([self.title, *labels], 11), self.counts.sum()
        rule = f"{'-' * (stub + 1)}+{'-' * 35}"
        yield from (
            "",
            f"{text.right(self.title, stub)} |      Freq.     Percent        Cum.",
            rule,
        )
        for label, count, running in zip(labels, self.counts, self.counts.cumsum(), strict=True):
            shares = f"{100 * count / total:>12.2f}{100 * running / total:>12.2f}"
            yield f"{text.right(label, stub)} |{text.count(count):>11}{shares}"
        yield from (rule, f"{'Total':>{stub}} |{text.count(total):>11}      100.00")


@dataclass(eq=False, repr=False)
class TwoWay(Result):
    """`shown` lists what each cell holds: frequency, and row, column or cell percentages."""

    titles: list[str]
    counts: Matrix
    shown: list[str]
    key: bool
    chi2: tuple[float, int, float] | None

    def values(self) -> dict[str, Any]:
        height, width = self.counts.values.shape
        test = {"chi2": self.chi2[0], "p": self.chi2[2]} if self.chi2 else {}
        return {
            "N": float(self.counts.values.sum()),
            "r": height,
            "c": width,
            **test,
            "counts": self.counts,
        }

    def lines(self) -> Iterator[str]:
        counts = np.vstack([self.counts.values, self.counts.values.sum(axis=0)])
        counts = np.column_stack([counts, counts.sum(axis=1)])
        bases = {"row": counts[:, -1:], "column": counts[-1], "cell": counts[-1, -1]}
        grids = [
            [[f"{share:.2f}" for share in row] for row in 100 * counts / bases[kind]]
            if kind in bases
            else [[text.count(count) for count in row] for row in counts]
            for kind in self.shown
        ]
        labels, heads = (
            [text.one_line(label) for label in side] + ["Total"] for side in self.counts[1:]
        )
        stub, size = (
            text.widest([self.titles[0], *labels], 10),
            text.widest([*heads, text.count(counts[-1, -1])], 9) + 1,
        )
        span = (size + 1) * (len(heads) - 1)
        rule = f"{'-' * (stub + 1)}+{'-' * span}+{'-' * size}"

        def line(label: str, cells: list[str]) -> str:
            inner = "".join(text.right(cell, size) + " " for cell in cells[:-1])
            return f"{text.right(label, stub)} |{inner}|{text.right(cells[-1], size)}"

        if self.key and len(self.shown) > 1:
            yield ""
            yield from text.key_box(
                [f"{kind} percentage" if kind in bases else kind for kind in self.shown],
                centered=True,
            )
        yield from (
            "",
            f"{'':>{stub}} |{' ' * ((span + 1 - text.width(self.titles[1])) // 2)}{self.titles[1]}",
            line(self.titles[0], heads),
        )
        for row, label in enumerate(labels):
            if len(grids) > 1 or row in (0, len(labels) - 1):
                yield rule
            yield from (
                line(label * (place == 0), grid[row]) + " " for place, grid in enumerate(grids)
            )
        if self.chi2:
            yield from (
                "",
                f"{f'Pearson chi2({self.chi2[1]})':>25} = {self.chi2[0]:8.4f}   Pr = "
                f"{self.chi2[2]:.3f}",
            )
