"""Imports are most of a small job's time, so a small job must do without the slow ones."""

import subprocess
import sys

import pytest

from helpers import ENVIRONMENT, SAMPLES

FIT = "discrim knn std(balance income), group(default) k(5)"
SLOW_LIBRARIES = {
    "distributed",
    "markdown_it",
    "matplotlib",
    "pandas",
    "pyarrow",
    "pyreadstat",
    "scipy",
    "sklearn",
    "tabulate",
    "tqdm",
}
OTHER_FEATURES = {
    "knncli.cli.prompt",
    "knncli.files.dta.dta_reader",
    "knncli.files.excel.excel_reader",
    "knncli.compute.cluster",
    "knncli.model.storage.model_file",
    "knncli.report.pictures",
    "knncli.session",
    "knncli.stata.commands.edit",
    "knncli.stata.commands.postestimation",
    "knncli.stata.commands.predict",
    "knncli.stata.manual",
}


@pytest.mark.parametrize(
    "arguments", [["-d", SAMPLES / "Default.csv", FIT], [f"sysuse default; {FIT}"]]
)
def test_the_default_example_imports_only_what_it_needs(arguments):
    done = subprocess.run(
        [sys.executable, "-v", "-m", "knncli", *arguments],
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
        check=True,
    )
    # For each module, -v writes a line such as: import 'numpy' # <its loader>
    lines = done.stderr.splitlines()
    imported = {line.split("'")[1] for line in lines if line.startswith("import '")}
    assert "knncli.neighbors.knn" in imported
    assert imported & (SLOW_LIBRARIES | OTHER_FEATURES) == set()
