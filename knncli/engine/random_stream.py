"""Stata's random-number stream: MT19937-64, a block at a time."""

import numpy as np

from knncli.engine.arrays import Array

STARTUP_SEED = 123456789
# The constants here and in _tempered are those that define MT19937-64.
_STATE = 312
_SHIFT = 156
_SEED_MULTIPLIER = 6364136223846793005
_LOW_BITS = np.uint64(2**31 - 1)
_HIGH_BITS = ~_LOW_BITS
_TWIST = np.array([0, 0xB5026F5AA96619E9], dtype=np.uint64)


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
