"""Reading a file by the workspace's settings."""

from pathlib import Path

from knncli.data.dataset import Dataset
from knncli.data.text.cells import CellOptions
from knncli.files.load import load
from knncli.stata.runtime.workspace import Workspace


def load_any(workspace: Workspace, path: Path) -> Dataset:
    """Read a file of any format, with no options."""
    return load(path, CellOptions(as_float=workspace.default_type == "float"), workspace.reader)
