"""Finding files to read, and writing files so that nothing is lost."""

import errno
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from knncli.compute.workers import Workers
from knncli.errors import KnnError, ReturnCode, Span, Unsupported, suggestion
from knncli.files import streams

COMPRESSED = (".gz", ".bz2", ".xz", ".zip")
ENCODINGS = ["utf_8", "utf_16", "latin_1"]
# Windows-1252 is Latin-1 but for these. Windows takes the five that Python's codec rejects.
_WINDOWS_1252 = {
    byte: bytes([byte]).decode("cp1252", errors="ignore") or chr(byte) for byte in range(128, 160)
}
# On Windows, a private folder would pass its permissions on to the finished file.
DRAFT_FOLDER_MODE = 0o777 if os.name == "nt" else 0o700


class Reader(NamedTuple):
    """What reading a file needs from the run: somewhere to leave notes, and threads."""

    hint: Callable[[str], None]
    workers: Workers


def bundled(folder: str) -> Path:
    """`man` or `sample_data`: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / folder if (package / folder).is_dir() else package.parent / folder


def as_path(name: str, folder: Path, extension: str = "") -> Path:
    """A name as scripts write it: perhaps with backslashes, and without the usual extension."""
    path = folder / os.path.expanduser(name.replace("\\", "/"))
    if extension and path.name and not path.suffix and not streams.is_stream(path):
        return path.with_name(path.name + extension)
    return path


def find(name: str, folders: list[Path], extension: str = "", span: Span | None = None) -> Path:
    """The file in the first folder that has it."""
    for folder in folders:
        for path in (
            as_path(name, folder, extension),
            as_path(name, folder),
            folder / (name + extension),
        ):
            if os.path.exists(path) and not os.path.isdir(path):
                return path
    path = as_path(name, folders[0], extension)
    if "://" in name:
        raise Unsupported(
            f"file {name} not found; knncli does not download files, so save it to disk first",
            span,
            code=ReturnCode.FILE_NOT_FOUND,
        )
    if os.path.isdir(as_path(name, folders[0])):
        advice = "; that is a folder"
    elif os.path.isdir(path.parent):
        others = sorted(os.listdir(path.parent))
        namesakes = [other for other in others if other.startswith(f"{path.stem}.")]
        advice = f"; the folder has {', '.join(namesakes)}" if namesakes else ""
        advice = suggestion(path.name, others, advice)
    else:
        advice = ""
    raise KnnError(f"file {name} not found{advice}", ReturnCode.FILE_NOT_FOUND, span)


def decode(
    content: bytes, name: str, hint: Callable[[str], None], encoding: str | None = None
) -> str:
    """Text in the named encoding, or else in whichever of the usual ones fits."""
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except (LookupError, ValueError) as error:
            raise KnnError(
                f"cannot read {name} with encoding({encoding}): {error}", ReturnCode.FILE_UNREADABLE
            ) from error
    from charset_normalizer import from_bytes

    # Tables are not prose, so only whether they decode counts, not how orderly they look.
    best = from_bytes(
        content,
        cp_isolation=ENCODINGS,
        threshold=100,
        steps=1,
        chunk_size=1,
        preemptive_behaviour=False,  # a cell that says charset= declares nothing
    ).best()
    if best is None or "\0" in str(best):
        raise KnnError(
            f"{name} is not text, or not in a usual encoding; if it is text, name its encoding, "
            "as in import delimited with encoding(utf-16-le)",
            ReturnCode.FILE_UNREADABLE,
        )
    if best.encoding == "latin_1" and not content.isascii():
        hint(f"{name} is not UTF-8, so it was read as Windows-1252; encoding() can name another")
        return str(best).translate(_WINDOWS_1252)
    return str(best).removeprefix("\ufeff")


def refuse_overwrite(path: Path, *, replace: bool) -> None:
    if path.is_file() and not replace and not streams.is_stream(path):
        raise KnnError(
            f"file {path.name} already exists; add the replace option to overwrite it",
            ReturnCode.FILE_EXISTS,
        )


@contextmanager
def writing(path: Path, *, replace: bool) -> Iterator[Path]:
    """A place to write, which takes the place of `path` only if all goes well."""
    refuse_overwrite(path, replace=replace)
    place = _for_stream(path) if streams.is_stream(path) else _for_file(path, replace=replace)
    with _explaining_failure(path), place as draft:
        yield draft


def check_writable(path: Path, *, replace: bool) -> None:
    """Fail now as `writing` would later, and leave the file as it is."""
    refuse_overwrite(path, replace=replace)
    with _explaining_failure(path), _draft(path.name, _real_target(path).parent):
        pass


@contextmanager
def _explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = error.strerror or str(error)
        if not path.parent.is_dir():
            reason = "its folder does not exist"
        raise KnnError(
            f"file {path.name} could not be written: {reason}", ReturnCode.FILE_FAILED
        ) from error


@contextmanager
def _draft(name: str, parent: Path) -> Iterator[Path]:
    """A folder of its own lets the draft have the final name, which archives record."""
    folder = parent / f".knncli-{os.urandom(8).hex()}"
    try:
        folder.mkdir(DRAFT_FOLDER_MODE)
        yield folder / name
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _for_stream(path: Path) -> Iterator[Path]:
    """Libraries go back in what they write, or delete it on failure, so they get no device."""
    import tempfile

    with _draft(path.name, Path(tempfile.gettempdir())) as draft:
        yield draft
        with draft.open("rb") as written, streams.open_output(path) as output:
            shutil.copyfileobj(written, output.buffer)


def _real_target(path: Path) -> Path:
    """The file that any links lead to, if it may be written."""
    real = Path(os.path.realpath(path))
    if real.is_symlink():  # only a loop of links is left unresolved
        raise OSError(errno.ELOOP, "its links form a loop")
    if real.exists() and not os.access(real, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    return real


@contextmanager
def _for_file(path: Path, *, replace: bool) -> Iterator[Path]:
    real = _real_target(path)
    with _draft(path.name, real.parent) as draft:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if not replace:
            _put_new(draft, real)
            return
        if real.exists():
            shutil.copymode(real, draft)
        draft.replace(real)


def _put_new(draft: Path, path: Path) -> None:
    """Unlike renaming, linking fails if another writer has made the file in the meantime."""
    try:
        os.link(draft, path)
    except OSError:
        refuse_overwrite(path, replace=False)
        draft.rename(path)  # this file system has no links


@contextmanager
def reading(name: str, kind: str) -> Iterator[None]:
    """Around a library's parser alone: these raise every sort of error on a damaged file."""
    try:
        yield
    except (KnnError, MemoryError, PermissionError):
        raise
    except Exception as error:
        detail = str(error).partition("\n")[0][:100] or type(error).__name__
        raise KnnError(
            f"{name} is damaged, or is not {kind} ({detail})", ReturnCode.FILE_UNREADABLE
        ) from error


def missing_extra(extra: str, purpose: str) -> KnnError:
    return Unsupported(
        f'{purpose} needs the {extra} extra; in knncli\'s folder, run: pip install ".[{extra}]"'
    )
