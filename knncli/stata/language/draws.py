"""The random-number functions."""

import numpy as np

from knncli.engine.random_stream import RandomStream
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language.functions import checked
from knncli.stata.language.operators import Value

RANDOM = {"runiform": "NN", "uniform": "", "runiformint": "nn", "rnormal": "NN", "rbinomial": "nn"}


def drawn(
    stream: RandomStream, span: Span, arguments: list[Value], size: int, uniforms: Value
) -> Value:
    """A draw for each of `size` rows. runiform() is handed its `uniforms` ready-made."""
    name = span.text
    arguments = checked(RANDOM[name], span, arguments)
    if name == "rnormal":
        mean, sd = arguments + [0.0, 1.0][len(arguments) :]
        return np.where(sd >= 0, mean + sd * stream.normal(size), np.nan)
    if name == "rbinomial":
        trials, chance = arguments
        valid = (
            (trials >= 1)
            & (trials == np.floor(trials))
            & (trials < 2**53)
            & (chance >= 0)
            & (chance <= 1)
        )
        generator = np.random.default_rng(stream.bits(1))
        draws = generator.binomial(
            np.where(valid, trials, 0).astype(np.int64), np.where(valid, chance, 0), size
        )
        return np.where(valid, draws, np.nan)
    if len(arguments) == 1:
        raise KnnError(
            "runiform() takes no arguments, or both ends of its range", ReturnCode.SYNTAX, span
        )
    low, high = arguments or (0.0, 1.0)
    if name != "runiformint":
        return low + (high - low) * uniforms
    sizes = np.broadcast_to(np.floor(high) - np.ceil(low) + 1, size)
    valid = (sizes >= 1) & (sizes <= 2**53)
    return np.where(valid, np.ceil(low) + stream.below(np.where(valid, sizes, 1)), np.nan)
