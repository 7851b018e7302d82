"""The shell examples in the README and the manual. Run this file to refresh what they show."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("man/*.md"))]
BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)


def refreshed(page, folder):
    """The page, with each example showing what it prints now. They run in order, in `folder`."""
    shutil.copytree(ROOT / "sample_data", folder / "sample_data")
    (folder / "man").mkdir()
    launcher = f'knncli() {{ "{sys.executable}" -m knncli "$@"; }}; '

    def rerun(block):
        shown = []
        for command in re.findall(r"(?m)^\$ (.*)", block.group()):
            done = subprocess.run(
                ["bash", "-o", "pipefail", "-c", launcher + command],
                cwd=folder,
                env={**os.environ, "PYTHONPATH": str(ROOT)},
                capture_output=True,
                encoding="utf-8",
            )
            assert done.returncode == 0, f"{command}\n{done.stderr}"
            shown += [f"$ {command}", *(line.rstrip() for line in done.stdout.splitlines())]
        return "\n".join(shown) + "\n"

    return BLOCK.sub(rerun, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in PAGES:
        with tempfile.TemporaryDirectory() as scratch:
            page.write_text(refreshed(page, Path(scratch)), encoding="utf-8", newline="\n")
            shutil.copytree(Path(scratch, "man"), ROOT / "man", dirs_exist_ok=True)
