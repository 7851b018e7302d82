"""One of the clocks of the `timer` command."""

import time


class Stopwatch:
    """It adds up the seconds between each start and the next stop."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.laps = 0
        self.started: float | None = None

    def start(self) -> None:
        if self.started is None:
            self.started = time.perf_counter()

    def stop(self) -> None:
        if self.started is not None:
            self.seconds += time.perf_counter() - self.started
            self.laps += 1
            self.started = None

    def summary(self) -> str:
        return f"{self.seconds:9.2f} / {self.laps:8} = {self.seconds / self.laps:12.4f}"
