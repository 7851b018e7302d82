"""Stata's random-number stream: MT19937-64, a block at a time."""

import numpy as np

from knncli.engine.arrays import Array

STARTUP_SEED = 123456789
_STATE, _SHIFT = 312, 156
_LOW_BITS = np.uint64(2**31 - 1)
_TWIST = np.array([0, 0xB5026F5AA96619E9], dtype=np.uint64)


class RandomStream:
    """Its arrays are never changed in place, so a shallow copy is a snapshot."""

    def __init__(self, seed: int = STARTUP_SEED) -> None:
        state = [seed]
        for place in range(1, _STATE):
            state.append((6364136223846793005 * (state[-1] ^ state[-1] >> 62) + place) % 2**64)
        self._state = np.array(state, dtype=np.uint64)
        self._ready = np.empty(0, dtype=np.uint64)

    def peek(self, count: int) -> Array:
        """The next 64-bit outputs, without using them up."""
        if count > len(self._ready):
            self._ready = np.concatenate([self._ready, self._generate(count - len(self._ready))])
        return self._ready[:count]

    def bits(self, count: int) -> Array:
        taken = self.peek(count)
        self._ready = self._ready[count:]
        return taken

    def _generate(self, count: int) -> Array:
        count += -count % _SHIFT
        x = np.concatenate([self._state, np.empty(count, dtype=np.uint64)])
        one, high_bits = np.uint64(1), ~_LOW_BITS
        # Each word depends on words at least 156 back, so that many can be made at once.
        for at in range(0, count, _SHIFT):
            middle = at + _SHIFT
            joined = (x[at:middle] & high_bits) | (x[at + 1 : middle + 1] & _LOW_BITS)
            twisted = (joined >> one) ^ _TWIST.take((joined & one).view(np.int64))
            x[at + _STATE : middle + _STATE] = x[middle : at + _STATE] ^ twisted
        self._state, y = x[-_STATE:].copy(), x[_STATE:]
        y ^= (y >> np.uint64(29)) & np.uint64(0x5555555555555555)
        y ^= (y << np.uint64(17)) & np.uint64(0x71D67FFFEDA60000)
        y ^= (y << np.uint64(37)) & np.uint64(0xFFF7EEE000000000)
        return y ^ (y >> np.uint64(43))

    def uniform(self, count: int) -> Array:
        return ((self.bits(count) >> np.uint64(12)) + 0.5) / 2.0**52

    def below(self, sizes: Array) -> Array:
        """An integer in range(size) for each size: as many top bits as it takes, redrawn if too
        large.
        """
        shifts = (64 - np.maximum(np.frexp(sizes - 1)[1], 1)).astype(np.uint64)
        result, waiting = np.empty(len(sizes)), np.arange(len(sizes))
        same = (sizes == sizes[:1]).all()
        while len(waiting):
            draws = self.bits(len(waiting)) >> shifts[waiting]
            good = draws < sizes[waiting]
            # With one range, rows take the good draws in turn, just as they would one by one.
            served = np.arange(len(good)) < good.sum() if same else good
            result[waiting[served]], waiting = draws[good], waiting[~served]
        return result

    def normal(self, count: int) -> Array:
        """Box and Muller's method, which is not the one that Stata uses."""
        radius, angle = self.uniform(count + count % 2).reshape(-1, 2).T
        radius, angle = np.sqrt(-2 * np.log(radius)), 2 * np.pi * angle
        return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]).ravel()[:count]
