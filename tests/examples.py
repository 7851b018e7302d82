"""The shell examples in the README and the manual. Run this file to refresh what they show.

Arguments, such as `tutorial`, limit that to those pages.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from helpers import ENVIRONMENT, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("man/*.md"))]
BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
# A command goes on over line breaks that are inside its single quotes.
COMMAND = re.compile(r"(?m)^\$ ((?:[^'\n]|'[^']*')*)")
# A do-file whose first line names it is saved, for the examples to run.
NAMED_FILE = re.compile(r"```stata\n(\* ([\w.]+\.do)\n.*?)```", re.DOTALL)


def refreshed(page, folder):
    """The page, with each example showing what it prints now. They run in order, in `folder`."""
    if page.name == "README.md":  # the manual's examples must run in any folder
        shutil.copytree(ROOT / "sample_data", folder / "sample_data")
    (folder / "man").mkdir()
    text = page.read_text(encoding="utf-8")
    for script, name in NAMED_FILE.findall(text):
        (folder / name).write_text(script, encoding="utf-8")
    launcher = f'knncli() {{ "{sys.executable}" -m knncli "$@"; }}; '

    def rerun(block):
        shown = []
        for command in COMMAND.findall(block.group()):
            done = subprocess.run(
                ["bash", "-o", "pipefail", "-c", launcher + command],
                cwd=folder,
                env=ENVIRONMENT,
                capture_output=True,
                encoding="utf-8",
            )
            assert done.returncode == 0, f"{command}\n{done.stderr}"
            shown += [f"$ {command}", *(line.rstrip() for line in done.stdout.splitlines())]
        return "\n".join(shown) + "\n"

    return BLOCK.sub(rerun, text)


if __name__ == "__main__":
    for page in [page for page in PAGES if page.stem in sys.argv[1:] or not sys.argv[1:]]:
        with tempfile.TemporaryDirectory() as scratch:
            page.write_text(refreshed(page, Path(scratch)), encoding="utf-8", newline="\n")
            shutil.copytree(Path(scratch, "man"), ROOT / "man", dirs_exist_ok=True)
