"""Ending tidily when the system asks: drafts and temporary files are removed first."""

import signal
from types import FrameType

# Windows has no SIGHUP.
ENDING_SIGNALS = [known for known in signal.Signals if known.name in ("SIGTERM", "SIGHUP")]
SHELL_STATUS_BASE = 128  # a shell adds the signal's number to this


class Stopped(SystemExit):
    """Unwinds the run. Like any SystemExit, it passes through `capture` and the prompt."""

    def __init__(self, cause: signal.Signals) -> None:
        super().__init__(SHELL_STATUS_BASE + cause)
        self.cause = cause

    def resend(self) -> None:
        """End by the signal itself, so that whoever sent it can tell."""
        signal.signal(self.cause, signal.SIG_DFL)
        signal.raise_signal(self.cause)


def _stop(number: int, _: FrameType | None) -> None:
    for ending in ENDING_SIGNALS:
        signal.signal(ending, signal.SIG_IGN)  # a second one must not cut the tidying short
    raise Stopped(signal.Signals(number))


def heed() -> None:
    for ending in ENDING_SIGNALS:
        if signal.getsignal(ending) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(ending, _stop)
