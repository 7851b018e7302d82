"""Tuning the process for speed. Only the command line may, as only it owns the process."""

import gc
import io
import os
import sys

# Room for the deepest nesting and the deepest expression together.
RECURSION_LIMIT = 4000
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
    # Imports make many objects and no garbage, so look for it less often.
    gc.set_threshold(500_000)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def prepare_to_exit() -> None:
    """Spare Python its last search for garbage, which is a fifth of a small job's time."""
    gc.freeze()
    for stream in (sys.stdout, sys.stderr):
        try:
            if stream:
                stream.flush()
        except OSError:
            # It was dealt with when the write failed, and Python would report it again on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
