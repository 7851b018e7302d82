import numpy as np
import pytest

from knncli.stats.random_numbers import KissStream


def step_by_step(x, count):
    y = 521288629
    z = 362436069
    w = 2262615
    for _ in range(count):
        x = (69069 * x + 1234567) % 2**32
        y ^= (y << 13) % 2**32
        y ^= y >> 17
        y ^= (y << 5) % 2**32
        z = 65184 * (z & 65535) + (z >> 16)
        w = 63663 * (w & 65535) + (w >> 16)
        yield (x + y + z + (w << 16)) % 2**32 / 2**32


def test_start_up_numbers_of_statas_manual():
    assert KissStream().uniform(2) == pytest.approx([0.13698408, 0.6432207], abs=5e-8)


@pytest.mark.parametrize("seed", [0, 70328, 2**31 - 1])
def test_jumping_equals_stepping(seed):
    stream = KissStream(seed)
    drawn = np.concatenate([stream.uniform(count) for count in (1, 0, 5000, 3, 20_000)])
    assert drawn.tolist() == list(step_by_step(seed, 100 + len(drawn)))[100:]
