"""Output that is written as it happens: standard output, logs, pipes and devices.

A reader that leaves is no failure, so what it would have read is dropped. Anything else that
loses output is an error.
"""

import errno
import io
import os
import re
from pathlib import Path
from typing import Any, Literal

STANDARD_OUTPUT = 1
_STANDARD_STREAMS = {"/dev/stdout": STANDARD_OUTPUT, "/dev/stderr": 2}
_NUMBERED_STREAM = re.compile(r"/(?:dev|proc/self)/fd/([0-9]{1,9})")


def _reader_has_left(error: OSError) -> bool:
    if os.name == "nt" and error.errno == errno.EINVAL:  # as Windows reports a closed pipe
        return True
    return isinstance(error, BrokenPipeError)


class _RawOutput(io.FileIO):
    """The bytes under an `OutputStream`."""

    failure: OSError | None = None

    def write(self, content: Any, /) -> int:
        try:
            return super().write(content)
        except OSError as error:
            if _reader_has_left(error):
                return len(content)
            error.filename = self.name
            self.failure = error
            raise


class OutputStream(io.TextIOWrapper):
    """A stream of UTF-8 text. Once it has lost some, every `flush` fails, to the end of the run."""

    def __init__(self, file: Path | int, name: str, mode: Literal["a", "w", "x"] = "w") -> None:
        self._raw = _RawOutput(file, mode, closefd=isinstance(file, Path))
        self._raw.name = name
        # Without a buffer, the rest of a write that only partly fits would be dropped in silence.
        super().__init__(io.BufferedWriter(self._raw), "utf-8", "backslashreplace")

    def flush(self) -> None:
        super().flush()
        if self._raw.failure:
            raise self._raw.failure


def descriptor(path: Path) -> int | None:
    """Give the number of the open stream that a name such as /dev/stdout stands for."""
    numbered = _NUMBERED_STREAM.fullmatch(path.as_posix())
    if numbered:
        return int(numbered[1])
    return _STANDARD_STREAMS.get(path.as_posix())


def is_stream(path: Path) -> bool:
    """Tell whether this is a pipe, a device or an open stream, and so holds nothing to replace."""
    if descriptor(path) is not None:
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def open_output(path: Path, mode: Literal["a", "w", "x"] = "w") -> OutputStream:
    number = descriptor(path)
    if number is not None:
        # Opening it anew would overwrite a file that the shell has sent the stream to.
        return OutputStream(number, str(path))
    return OutputStream(path, path.name, "w" if is_stream(path) else mode)
