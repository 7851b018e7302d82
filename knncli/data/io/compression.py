"""Unpacking a file that its name says is compressed."""

import re
from importlib import import_module
from pathlib import Path

from knncli.data.io import files
from knncli.errors import KnnError, ReturnCode

_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_TAR_ENDINGS = (".tar", ".tar.gz", ".tar.bz2", ".tar.xz")
_FOLDER_OR_HIDDEN = re.compile(r"/$|(^|/)\.")


def unpacked(path: Path) -> bytes | None:
    """What the file holds, or None if it is not compressed."""
    extension = path.suffix.lower()
    if extension == ".zip":
        return _from_zip(path)
    with files.reading(path.name, "compressed as its name says"):
        if path.name.lower().endswith(_TAR_ENDINGS):
            return _from_tar(path)
        if extension in _MODULES:
            with import_module(_MODULES[extension]).open(path) as file:
                return file.read()
    return None


def _from_zip(path: Path) -> bytes:
    import zipfile

    with files.reading(path.name, "a zip archive"), zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not _FOLDER_OR_HIDDEN.search(name)]
        _require_one(path, len(names))
        return archive.read(names[0])


def _from_tar(path: Path) -> bytes:
    import tarfile

    with tarfile.open(path) as archive:
        members = [member for member in archive if member.isfile()]
        _require_one(path, len(members))
        file = archive.extractfile(members[0])
        return file.read() if file else b""


def _require_one(path: Path, count: int) -> None:
    if count != 1:
        raise KnnError(
            f"{path.name} holds {count} files; unzip the one you want", ReturnCode.FILE_UNREADABLE
        )
