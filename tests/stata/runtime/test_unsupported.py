from knncli import Session

from helpers import failure, gaussian


def test_skipping_unsupported_commands():
    session = Session(gaussian(), skip_unsupported=True)
    results = session.run(
        "discrim knn x*, group(y) k(3); twoway (scatter x0 x1), by(y); predict c; regress q x0"
    )
    assert [note.split(",")[0] for note in results.notes[-2:]] == [
        "note: skipped twoway",
        "note: skipped regress",
    ]
    assert "regress, which was skipped" in failure(session, "predict d").message
    assert len(session.run("program drop _all; estat ic").notes) == 2
    for command in (
        "merge 1:1 y using other",
        "kdensity q, generate(a b)",
        "collapse q",
        "nonsense",
    ):
        assert failure(session, command).code == 199
