"""Stata's two random-number generators, MT19937-64 and the older KISS, and which is in use.

KISS adds up four simple generators, named x, y, z and w. Each can jump any number of steps at
once, so a series is made by doubling: the first n values, each moved n steps on, are the next n.
"""

import numpy as np

from knncli.compute.arrays import Array

STARTUP_SEED = 123456789
# The constants here and in _tempered are those that define MT19937-64.
_STATE = 312
_SHIFT = 156
_SEED_MULTIPLIER = 6364136223846793005
_LOW_BITS = np.uint64(2**31 - 1)
_HIGH_BITS = ~_LOW_BITS
_TWIST = np.array([0, 0xB5026F5AA96619E9], dtype=np.uint64)
# The numbers here and in KissStream are those that define Stata's KISS.
_START_OF_Y_Z_W = (521288629, 362436069, 2262615)
_DISCARDED_AFTER_SEEDING = 100
_WORD_BITS = 32
_SMALLEST_BLOCK = 4096  # Making fewer outputs at a time would be no quicker.
LARGEST_SEED = 2**31 - 1
_FIRST_VERSION_WITH_MT64 = 14


class RandomStream:
    """Its arrays are never changed in place, so a shallow copy is a snapshot."""

    def __init__(self, seed: int = STARTUP_SEED) -> None:
        state = [seed]
        for place in range(1, _STATE):
            mixed = state[-1] ^ (state[-1] >> 62)
            state.append((_SEED_MULTIPLIER * mixed + place) % 2**64)
        self._state = np.array(state, dtype=np.uint64)
        self._ready = np.empty(0, dtype=np.uint64)

    def peek(self, count: int) -> Array:
        """The next 64-bit outputs, without using them up."""
        if count > len(self._ready):
            self._ready = np.concatenate([self._ready, self._generate(count - len(self._ready))])
        return self._ready[:count]

    def bits(self, count: int) -> Array:
        """The next 64-bit outputs."""
        taken = self.peek(count)
        self._ready = self._ready[count:]
        return taken

    def _generate(self, count: int) -> Array:
        count += -count % _SHIFT  # rounds up to whole steps
        x = np.concatenate([self._state, np.empty(count, dtype=np.uint64)])
        one = np.uint64(1)
        # Each word depends on words at least 156 back, so that many can be made at once.
        for at in range(0, count, _SHIFT):
            middle = at + _SHIFT
            joined = (x[at:middle] & _HIGH_BITS) | (x[at + 1 : middle + 1] & _LOW_BITS)
            twisted = (joined >> one) ^ _TWIST.take((joined & one).view(np.int64))
            x[at + _STATE : middle + _STATE] = x[middle : at + _STATE] ^ twisted
        self._state = x[-_STATE:].copy()
        return _tempered(x[_STATE:])

    def uniform(self, count: int) -> Array:
        """Numbers strictly between 0 and 1, each from the top 52 bits of one output."""
        return ((self.bits(count) >> np.uint64(12)) + 0.5) / 2.0**52

    def below(self, sizes: Array) -> Array:
        """An integer in range(size) for each size.

        Each is as many top bits of an output as it takes, and is drawn again if too large.
        """
        _, bits_needed = np.frexp(sizes - 1)
        shifts = (64 - np.maximum(bits_needed, 1)).astype(np.uint64)
        result = np.empty(len(sizes))
        waiting = np.arange(len(sizes))
        one_range = (sizes == sizes[:1]).all()
        while len(waiting):
            draws = self.bits(len(waiting)) >> shifts[waiting]
            good = draws < sizes[waiting]
            served = good
            if one_range:
                # Rows take the good draws in turn, just as they would one by one.
                served = np.arange(len(good)) < good.sum()
            result[waiting[served]] = draws[good]
            waiting = waiting[~served]
        return result

    def normal(self, count: int) -> Array:
        """Normal draws by Box and Muller's method, which is not the one that Stata uses."""
        pairs = self.uniform(count + count % 2).reshape(-1, 2)
        radius = np.sqrt(-2 * np.log(pairs[:, 0]))
        angle = 2 * np.pi * pairs[:, 1]
        return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]).ravel()[:count]


def _tempered(words: Array) -> Array:
    """The outputs for some words of state, which are overwritten."""
    words ^= (words >> np.uint64(29)) & np.uint64(0x5555555555555555)
    words ^= (words << np.uint64(17)) & np.uint64(0x71D67FFFEDA60000)
    words ^= (words << np.uint64(37)) & np.uint64(0xFFF7EEE000000000)
    return words ^ (words >> np.uint64(43))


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
