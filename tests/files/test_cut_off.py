"""A file of each format, cut at many lengths, is refused unless its format cannot tell."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from knncli import KnnError, Session

from helpers import FIXTURES, failure

HERE = Path(__file__).parent
ROWS = 40
TABLE = pd.DataFrame(
    {"X": np.arange(ROWS) + 0.25, "N": np.arange(ROWS) % 2, "G": ["low", "high"] * (ROWS // 2)}
)
LABELLED = TABLE.astype({"G": "category"})
ARFF_HEADER = "@relation r\n@attribute x real\n@attribute n real\n@attribute g {low,high}\n@data\n"


def by_knncli(command):
    return lambda name: Session(TABLE).run(f"encode G, generate(e); {command} {name}")


def copy_of(path):
    return lambda name: Path(name).write_bytes(path.read_bytes())


def write_arff(name):
    Path(name).write_text(ARFF_HEADER + TABLE.to_csv(index=False, header=False))


def write_sparse_arff(name):
    rows = [f"{{0 {x}, 2 {g}}}\n" for x, g in zip(TABLE["X"], TABLE["G"])]
    Path(name).write_text(ARFF_HEADER + "".join(rows))


ALWAYS_REFUSED = {
    "own.dta": by_knncli("save"),
    "117.dta": partial(LABELLED.to_stata, version=117, write_index=False),
    "118.dta": partial(TABLE.to_stata, version=118, convert_strl=["G"]),
    "119.dta": partial(LABELLED.to_stata, version=119),
    "114.dta": partial(TABLE.to_stata, version=114),
    "113.dta": partial(pyreadstat.write_dta, TABLE, version=8),
    "110.dta": copy_of(FIXTURES / "old110.dta"),
    "105.dta": copy_of(FIXTURES / "old105.dta"),
    "a.xlsx": by_knncli("export excel"),
    "a.xls": copy_of(HERE / "harvest.xls"),
    "a.ods": copy_of(HERE / "harvest.ods"),
    "a.sav": partial(pyreadstat.write_sav, TABLE),
    "packed.sav": partial(pyreadstat.write_sav, TABLE, row_compress=True),
    "a.zsav": partial(pyreadstat.write_sav, TABLE, compress=True),
    "a.por": partial(pyreadstat.write_por, TABLE),
    "a.v8xpt": partial(pyreadstat.write_xport, TABLE),
    "a.sas7bdat": copy_of(FIXTURES / "iris.sas7bdat"),
    "a.parquet": by_knncli("export parquet"),
    "a.json": partial(TABLE.to_json, orient="records"),
}
MAY_END_AT_ANY_ROW = {
    "a.xpt": partial(pyreadstat.write_xport, TABLE, file_format_version=5),
    "a.jsonl": partial(TABLE.to_json, orient="records", lines=True),
    "a.arff": write_arff,
    "sparse.arff": write_sparse_arff,
}


def loaded(name):
    session = Session()
    session.run(f"use {name}")
    return session.data


def cuts(name):
    """Cut the file ever shorter: at each of its last bytes, at round lengths, and at random."""
    content = Path(name).read_bytes()
    size = len(content)
    lengths = {0, 1, *range(max(size - 100, 0), size), *range(0, min(size, 4000), 80)}
    lengths.update(np.random.default_rng(0).integers(size, size=60).tolist())
    for length in sorted(lengths, reverse=True):
        Path(name).write_bytes(content[:length])
        yield length


def loaded_cuts(name):
    """The data of each cut that loads. The others must get a short error."""
    for length in cuts(name):
        try:
            yield length, loaded(name)
        except KnnError as error:
            assert error.code == 610, length
            assert len(error.message) < 250, length


@pytest.mark.parametrize("name", ALWAYS_REFUSED)
def test_a_cut_file_is_refused_unless_only_padding_is_gone(name):
    ALWAYS_REFUSED[name](name)
    whole = loaded(name)
    for length, data in loaded_cuts(name):
        assert name in ("a.por", "a.xls"), length
        assert data.equals(whole), length


@pytest.mark.parametrize("name", MAY_END_AT_ANY_ROW)
def test_a_format_with_no_count_of_rows_gives_only_whole_rows(name):
    MAY_END_AT_ANY_ROW[name](name)
    whole = loaded(name).to_numpy().tolist()
    assert len(whole) == ROWS
    for length, data in loaded_cuts(name):
        assert data.to_numpy().tolist() == whole[: len(data)], length


def test_a_transport_file_cut_within_a_record():
    pyreadstat.write_xport(pd.DataFrame({"x": range(1000), "y": 1.5}), "a.xpt")
    Path("a.xpt").write_bytes(Path("a.xpt").read_bytes()[:5003])
    assert "cut off" in failure(Session(), "use a.xpt").message


def test_an_untagged_dta_file_cut_within_its_value_labels():
    LABELLED.to_stata("a.dta", version=114, write_index=False)
    TABLE.assign(G=np.int8(0)).to_stata("bare.dta", version=114, write_index=False)
    before_labels = Path("bare.dta").stat().st_size
    assert [length for length, _ in loaded_cuts("a.dta")] == [before_labels]


@pytest.mark.parametrize("row_compress", [False, True])
def test_a_sav_file_with_no_count_of_rows_loads_only_if_cut_between_rows(row_compress):
    def streamed(rows):
        pyreadstat.write_sav(TABLE[:rows], "a.sav", row_compress=row_compress)
        content = Path("a.sav").read_bytes()
        Path("a.sav").write_bytes(content[:80] + b"\xff" * 4 + content[84:])
        return len(content)

    sizes = {rows: streamed(rows) for rows in range(1, ROWS + 1)}
    assert len(loaded("a.sav")) == ROWS
    for length, data in loaded_cuts("a.sav"):
        assert data.empty or length == sizes[len(data)]


def test_a_cut_model_is_refused():
    Session(TABLE).run("discrim knn X, group(G) k(1); estimates save a.knn")
    for length in cuts("a.knn"):
        assert failure(Session(), "estimates use a.knn").code == 610, length
