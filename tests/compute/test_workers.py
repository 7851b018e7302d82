"""Sharing work between the caller's thread and the others."""

import threading

import numpy as np
import pytest

from knncli.compute import workers as sharing
from knncli.compute.workers import Workers


@pytest.fixture
def workers(monkeypatch):
    monkeypatch.setattr(sharing, "allowed_cpus", lambda: 3)
    own = Workers()
    yield own
    own.close()


def test_results_come_in_order_also_from_maps_within_maps(workers):
    def total_below(number):
        return sum(workers.map(lambda part: part, range(number)))

    assert list(workers.map(total_below, range(60))) == [n * (n - 1) // 2 for n in range(60)]


def test_the_caller_is_one_of_the_threads_and_keeps_its_settings(workers):
    all_at_once = threading.Barrier(3, timeout=30)

    def own_thread(_):
        all_at_once.wait()
        return threading.current_thread()

    before = np.getbufsize()
    assert threading.current_thread() in set(workers.map(own_thread, range(3)))
    assert np.getbufsize() == before


def test_a_failure_stops_the_rest(workers):
    started = []

    def fail_on_five(number):
        started.append(number)
        return 1 / (number - 5)

    with pytest.raises(ZeroDivisionError):
        workers.run(fail_on_five, range(1000))
    assert len(started) < 50


def test_the_first_failure_in_order_is_the_one_raised(workers):
    last_has_failed = threading.Event()

    def fail(number):
        if number == 2:
            last_has_failed.set()
        last_has_failed.wait(timeout=30)
        raise ValueError(f"item {number}")

    with pytest.raises(ValueError, match="item 0"):
        workers.run(fail, range(3))
