"""Each way of parsing a file gives the dataset that pandas gives when it reads the file whole."""

import random
import tracemalloc

import numpy as np

from knncli import Session
from knncli.compute.workers import Workers
from knncli.errors import KnnError
from knncli.files.csv import csv_parser
from knncli.files.csv.csv_reader import TextOptions, read_delimited
from knncli.files.csv.plain_csv import plain_columns
from knncli.files.paths import Reader

from helpers import printed

WORDS = ["a", "b c", " d", "e ", "NA", "", "#f", "'=g", " '=g", "TRUE", "007", "\\"]
ODD_CELLS = [
    *["", " ", "NA", ".", ".a", "nan", "-nan", "Nan", "inf", "-Infinity", "1e999", "1e-999"],
    *["-0", "+1", "007", "1.", ".5", "1E5", "1e", "1d3", "1_0", "0x10", " 1", "1 ", "1 2", "\t1"],
    *["9007199254740993", "9" * 30, "4.9e-324", "True", "x", "#", '"1"', '"a\nb"', '"', "1\xa0"],
    *["\x0c1", "\r", "\n", "\n\n", "\n \n", ",", "1,5", "é", "-99"],
]
CELL_MAKERS = [
    lambda draw: str(draw.randrange(256)),
    lambda draw: repr(draw.gauss(0, 1) * 10 ** draw.randint(-20, 8)),
    lambda draw: f"{draw.random():.{draw.randint(1, 25)}f}",
    lambda draw: draw.choice(WORDS),
]


def random_file(draw):
    makers = draw.choices(CELL_MAKERS, k=draw.randint(1, 4))
    rows = [[make(draw) for make in makers] for _ in range(draw.choice([1, 3, 12, 50]))]
    if draw.random() < 0.6:
        draw.choice(rows)[draw.randrange(len(makers))] = draw.choice(ODD_CELLS)
    if draw.random() < 0.8:
        rows.insert(0, [f"x{column}" for column in range(len(makers))])
    delimiter = draw.choice(",,,\t;| ")
    line_end = draw.choice(["\n", "\r\n"])
    text = line_end.join(delimiter.join(row) for row in rows)
    return (text + draw.choice(["", line_end, 2 * line_end])).encode()


def outcome(content):
    """All that a user could see of loading this file. repr tells -0 from 0."""
    hints = []
    try:
        data = read_delimited(content, TextOptions(), Reader(hint=hints.append, workers=Workers(1)))
    except KnnError as error:
        return str(error)
    columns = [
        (name, variable.type, repr(variable.values.tolist()))
        for name, variable in data.variables.items()
    ]
    return columns, data.value_labels, hints


def watch_numpy(monkeypatch):
    """A list that gains an entry for each file that numpy reads."""
    accepted = []

    def watched(*arguments):
        columns = plain_columns(*arguments)
        if columns is not None:
            accepted.append(columns)
        return columns

    monkeypatch.setattr(csv_parser, "plain_columns", watched)
    return accepted


def test_numpy_reads_small_files_as_pandas_does(monkeypatch):
    draw = random.Random(1)
    contents = [random_file(draw) for _ in range(500)]
    monkeypatch.setattr(csv_parser, "_pandas_is_loaded", lambda: True)
    expected = [outcome(content) for content in contents]
    accepted = watch_numpy(monkeypatch)
    monkeypatch.setattr(csv_parser, "_pandas_is_loaded", lambda: False)
    for content, with_pandas in zip(contents, expected, strict=True):
        assert outcome(content) == with_pandas, content
    assert len(accepted) > 100


def integer_file(draw):
    width = draw.choice([5, 12])
    rows = [[str(draw.randrange(-9, 300)) for _ in range(width)] for _ in range(130)]
    if width > 10:
        place = draw.randrange(width)
        for row in rows:
            row[place] = draw.choice(WORDS)
    if draw.random() < 0.8:  # below the rows that are sampled
        odd_cells = [*ODD_CELLS, "32768", "-32769", "65537", "1.5", "2.0"]
        draw.choice(rows[110:])[draw.randrange(width)] = draw.choice(odd_cells)
    line_end = draw.choice(["\n", "\r\n"])
    lines = [[f"x{column}" for column in range(width)], *rows]
    text = line_end.join(map(",".join, lines))
    return text.replace("-0", "0").encode()  # as an integer, it has no sign


def test_numpy_reads_short_integers_as_pandas_does(monkeypatch):
    draw = random.Random(2)
    contents = [integer_file(draw) for _ in range(400)]
    monkeypatch.setattr(csv_parser, "_pandas_is_loaded", lambda: True)
    expected = [outcome(content) for content in contents]
    accepted = watch_numpy(monkeypatch)
    monkeypatch.setattr(csv_parser, "SMALL_FILE", 0)
    for content, with_pandas in zip(contents, expected, strict=True):
        assert outcome(content) == with_pandas, content
    assert 80 < len(accepted) < 300


def test_short_integers_are_loaded_in_less_room_than_floats_take(tmp_path):
    table = np.random.default_rng(3).integers(0, 256, (100_000, 20))
    path = tmp_path / "pixels.csv"
    np.savetxt(path, table, fmt="%d", delimiter=",")
    outcome(b"x\n1\n")  # so that imports are not counted
    tracemalloc.start()
    try:
        data = read_delimited(path, TextOptions(), Reader(hint=print, workers=Workers(1)))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 0.75 * table.nbytes
    loaded = np.column_stack([variable.values for variable in data.variables.values()])
    assert np.array_equal(loaded, table)


def test_short_integers_behave_as_any_other_numbers(monkeypatch):
    table = np.random.default_rng(4).integers(-9999, 9999, (300, 6))
    table[:, 0] %= 3
    np.savetxt("wide.csv", table, fmt="%d", delimiter=",", header="y,a,b,c,d,e", comments="")
    script = """
        import delimited wide.csv
        discrim knn a b in 1/200, group(y) k(3)
        estat classtable in 201/l
        knnregress c d e, k(2)
        predict fitted
        generate double product = a * b * e
        summarize
    """
    expected = printed(Session(), script)
    monkeypatch.setattr(csv_parser, "SMALL_FILE", 0)
    accepted = watch_numpy(monkeypatch)
    assert printed(Session(), script) == expected
    assert accepted[0][0].dtype == np.int16
