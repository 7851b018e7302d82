"""Unpacking a file that its name says is compressed."""

import io
import re
from importlib import import_module
from pathlib import Path

from knncli import limits
from knncli.errors import KnnError, ReturnCode
from knncli.files import paths

_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_PIECE = 2**20  # bytes
_TAR_ENDINGS = (".tar", ".tar.gz", ".tar.bz2", ".tar.xz")
_FOLDER_OR_HIDDEN = re.compile(r"/$|(^|/)\.")


def unpacked(path: Path) -> bytes | None:
    """What the file holds, or None if it is not compressed."""
    extension = path.suffix.lower()
    if extension == ".zip":
        return _from_zip(path)
    if extension not in (*_MODULES, ".tar"):
        return None
    with paths.reading(path.name, "compressed as its name says"):
        content = _from_stream(path, _MODULES[extension]) if extension in _MODULES else None
        if path.name.lower().endswith(_TAR_ENDINGS):
            return _from_tar(path, content or path.read_bytes())
        return content


def _check_growth(path: Path, packed: int, size: int) -> None:
    if size > max(limits.UNPACKED_BYTES, limits.UNPACKED_GROWTH * packed):
        raise KnnError(
            f"{path.name} unpacks to too much: past {limits.UNPACKED_BYTES:,} bytes, the limit is "
            f"{limits.UNPACKED_GROWTH} times the packed size; if you trust it, unpack it first",
            ReturnCode.PAST_LIMIT,
        )


def _from_stream(path: Path, module: str) -> bytes:
    """These formats do not declare their size, so it is checked as it grows."""
    content = io.BytesIO()
    packed = io.BytesIO(path.read_bytes())
    with import_module(module).open(packed) as file:
        while piece := file.read(_PIECE):
            content.write(piece)
            _check_growth(path, packed.tell(), content.tell())
    return content.getvalue()


def _from_zip(path: Path) -> bytes:
    import zipfile

    with paths.reading(path.name, "a zip archive"), zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not _FOLDER_OR_HIDDEN.search(name)]
        _require_one(path, len(names))
        size = archive.getinfo(names[0]).file_size
        _check_growth(path, path.stat().st_size, size)
        with archive.open(names[0]) as file:
            return file.read(size + 1)  # asking for more than there is checks the checksum


def _from_tar(path: Path, content: bytes) -> bytes:
    import tarfile

    with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
        members = [member for member in archive if member.isfile()]
        _require_one(path, len(members))
        _check_growth(path, len(content), members[0].size)
        file = archive.extractfile(members[0])
        return file.read() if file else b""


def _require_one(path: Path, count: int) -> None:
    if count != 1:
        raise KnnError(
            f"{path.name} holds {count} files; unzip the one you want", ReturnCode.FILE_UNREADABLE
        )
