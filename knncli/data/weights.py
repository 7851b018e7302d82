"""The kinds of weight, and what each allows."""

from knncli import limits
from knncli.engine.arrays import Array
from knncli.errors import KnnError, ReturnCode, Span

FREQUENCY = "fweight"
# Weights are capped at this before they are added up, so that their sum cannot overflow.
_HUGE_WEIGHT = 1e18


def counted_rows(weights: Array, kind: str, span: Span | None = None, advice: str = "") -> Array:
    """Which rows count: those with a positive weight. `advice` is for fractional frequencies."""
    if (weights < 0).any():
        raise KnnError("negative weights encountered", ReturnCode.NEGATIVE_WEIGHTS, span)
    used = weights > 0
    if kind == FREQUENCY:
        if (weights % 1 > 0).any():
            raise KnnError(
                f"may not use noninteger frequency weights{advice}",
                ReturnCode.FRACTIONAL_WEIGHTS,
                span,
            )
        total = weights[used].clip(max=_HUGE_WEIGHT).sum()
        limits.check(total, limits.TOTAL_WEIGHT, "weighted rows", span=span)
    return used
