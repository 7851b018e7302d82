"""Tuning the process for speed. Only the command line may, as only it owns the process."""

import gc
import io
import os
import sys
from typing import NoReturn

# Room for the deepest nesting and the deepest expression together.
RECURSION_LIMIT = 4000
MONITORING_TOOLS = 6
THREAD_VARIABLES = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def tune() -> None:
    """Call this before numpy loads."""
    # Our own threads share out the work; a library that starts more only slows the start.
    for variable in THREAD_VARIABLES:
        os.environ[variable] = "1"
    # Pictures go only to files, and matplotlib will not load if this names an unknown backend.
    os.environ.pop("MPLBACKEND", None)
    # Imports make many objects and no garbage, so look for it less often.
    gc.set_threshold(500_000)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _is_watched() -> bool:
    """Whether a profiler, a debugger or a coverage tool is at work."""
    if sys.getprofile() or sys.gettrace():
        return True
    monitoring = getattr(sys, "monitoring", None)  # new in Python 3.12
    return monitoring is not None and any(map(monitoring.get_tool, range(MONITORING_TOOLS)))


def leave(status: int) -> NoReturn:
    """End the process. All has been written and closed by now.

    Skipping Python's teardown saves a tenth of a small job's time, and does not wait for the
    threads of an interrupted search. But a tool that watches the run reports at that teardown.
    """
    if _is_watched():
        sys.exit(status)
    os._exit(status)
