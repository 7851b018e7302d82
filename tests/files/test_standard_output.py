"""`export delimited -` reaches standard output whatever becomes of reports."""

import pytest

from helpers import SAMPLES, cli


@pytest.mark.parametrize(
    ("flags", "prefix"), [([], ""), (["-q"], ""), (["--json"], ""), ([], "quietly ")]
)
def test_exported_data_are_never_silenced(flags, prefix):
    command = f"{prefix}export delimited species using - in 1"
    printed = cli(*flags, "-d", str(SAMPLES / "iris.csv"), command).stdout
    assert printed.lower().splitlines()[:2] == ["species", "setosa"]
