"""KISS, the random-number generator of Stata before version 14.

It adds up four simple generators, named x, y, z and w. Each of them can jump any number of steps at
once, so a series is made by doubling: the first n values, each moved n steps on, are the next n.
"""

import numpy as np

from knncli.engine.arrays import Array
from knncli.engine.random_stream import STARTUP_SEED, RandomStream

# The numbers in this file are those that define Stata's KISS.
_START_OF_Y_Z_W = (521288629, 362436069, 2262615)
_DISCARDED_AFTER_SEEDING = 100
_WORD_BITS = 32
_SMALLEST_BLOCK = 4096  # Making fewer outputs at a time would be no quicker.


class KissStream(RandomStream):
    """Each 32-bit output is the top half of a 64-bit one. With no seed, it starts as Stata does."""

    def __init__(self, seed: int | None = None) -> None:
        x = STARTUP_SEED if seed is None else seed
        self._state = np.array([x, *_START_OF_Y_Z_W], dtype=np.uint64)
        self._ready = np.empty(0, dtype=np.uint64)
        self._to_discard = 0 if seed is None else _DISCARDED_AFTER_SEEDING

    def _generate(self, count: int) -> Array:
        first = 1 + self._to_discard  # Each series starts with the state, which is no output.
        length = first + max(count, _SMALLEST_BLOCK)
        x = _congruential(self._state[0], length, 69069, 1234567, 2**_WORD_BITS)
        y = _shifted(self._state[1], length)
        z = _with_carry(self._state[2], length, 65184)
        w = _with_carry(self._state[3], length, 63663)
        self._state = np.array([x[-1], y[-1], z[-1], w[-1]], dtype=np.uint64)
        self._to_discard = 0
        return (x + y + z + (w << 16))[first:] << _WORD_BITS

    def uniform(self, count: int) -> Array:
        """Numbers from 0 up to 1, each from the 32 bits of one output."""
        return self.bits(count) / 2.0**64


def _congruential(start: int, length: int, factor: int, addend: int, modulus: int) -> Array:
    """Make the series whose step is x = (factor * x + addend) % modulus."""
    series = np.array([start], dtype=np.uint64)
    while len(series) < length:
        jumped = (factor * series[: length - len(series)] + addend) % modulus
        series = np.concatenate([series, jumped])
        addend = (factor * addend + addend) % modulus
        factor = factor * factor % modulus
    return series


def _with_carry(start: int, length: int, factor: int) -> Array:
    """Make the series whose step is z = factor * (z & 65535) + (z >> 16).

    That step is the same as multiplying by the factor, modulo factor * 2^16 - 1.
    """
    return _congruential(start, length, factor, 0, factor * 2**16 - 1)


def _shifted(start: int, length: int) -> Array:
    """Make the series whose step is y ^= y << 13; y ^= y >> 17; y ^= y << 5."""
    # The step is linear in the bits, so a jump is known from what it makes of each single bit.
    jump = np.array([1 << bit for bit in range(_WORD_BITS)], dtype=np.uint32)
    jump ^= jump << 13
    jump ^= jump >> 17
    jump ^= jump << 5
    series = np.array([start], dtype=np.uint32)
    while len(series) < length:
        series = np.concatenate([series, _jumped(series[: length - len(series)], jump)])
        jump = _jumped(jump, jump)
    return series


def _jumped(words: Array, jump: Array) -> Array:
    result = np.zeros_like(words)
    for bit, image in enumerate(jump):
        result ^= ((words >> bit) & 1) * image
    return result
