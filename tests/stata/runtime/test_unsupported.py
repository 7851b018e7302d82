import pytest

from knncli import Session
from knncli.errors import Unsupported

from helpers import failure, gaussian, printed


def test_skipping_unsupported_commands():
    session = Session(gaussian(), skip_unsupported=True)
    results = session.run(
        "discrim knn x*, group(y) k(3); twoway (scatter x0 x1), by(y); predict c; probit q x0"
    )
    assert [note.split(",")[0] for note in results.notes[-2:]] == [
        "note: skipped twoway",
        "note: skipped probit",
    ]
    assert "probit, which was skipped" in failure(session, "predict d").message
    assert len(session.run("program dir; estat ic").notes) == 2
    for command in (
        "joinby y using other",
        "kdensity q, generate(a b)",
        "contract q",
        "nonsense",
    ):
        assert failure(session, command).code == 199


def test_a_skipped_replay_keeps_the_fit_and_a_skipped_fit_does_not():
    session = iris(skip_unsupported=True)
    session.run("regress seplen sepwid; regress, allbaselevels")
    assert printed(session, "display e(N)") == "150"
    session.run("regress seplen petlen, allbaselevels")
    assert "was skipped" in failure(session, "display e(N)").message


def test_a_skipped_score_keeps_the_fit_and_leaves_no_stale_r():
    session = iris(skip_unsupported=True)
    session.run("regress seplen sepwid; summarize seplen; brier y p")
    assert "brier" in failure(session, "display r(N)").message
    assert printed(session, "display e(N)") == "150"


def iris(**settings):
    session = Session(**settings)
    session.run("sysuse iris")
    return session


@pytest.mark.parametrize(
    ("command", "part"),
    [
        ("reshape long sep, i(species)", "reshape"),
        ("noisily quietly stack sep*, into(a)", "stack"),
        ("{\n count\n xpose, clear\n}", "xpose"),
        ("kdensity seplen, generate(a b)", "kdensity"),
        ("matrix accum A = seplen sepwid", "matrix accum"),
        ("label copy a b", "label copy"),
        ("import dbase using a", "import dbase"),
        ("egen c = ends(species)", "egen function ends()"),
        ('generate d = soundex("a")', "function soundex()"),
        ("matrix A = cholesky(I(2))", "function cholesky()"),
        ("local a : sysdir PLUS", "macro function sysdir"),
        ("display `: piece 1 2 of abc'", "macro function piece"),
        ("confirm frame a", "frame"),
        ("order seplen, sequential", "option sequential"),
        ("tabulate species, matrow(A)", "option matrow()"),
        ("sort seplen in 1/5", "sort with in"),
        ("bysort species: tabulate sepwid, generate(d)", "by with this tabulate"),
        ("display c(maxvar)", "c(maxvar)"),
        ("summarize i.species", "operator i."),
        ("summarize 2.species", "operator 2."),
        ("generate a = L.seplen", "operator L."),
        ("display [a]seplen", "[equation]name"),
        ("matrix A = diag((1, 2))", "function diag()"),
        ("foreach a of numlist 1/3 5 to 9 {\n}", "list of numbers"),
        ("recode seplen (5=1) (else=copy)", "copy in a rule"),
        ("export excel q, sheetreplace", "option sheetreplace"),
        ("bysort species: capture count", "by with this capture"),
        ('matrix A = I(2)[1..., "eq:"]', "equation names"),
        ("set dp comma", "dp"),
    ],
)
@pytest.mark.parametrize("skip", [False, True])
def test_capture_stops_at_what_we_lack_and_names_it(command, part, skip):
    error = failure(iris(skip_unsupported=skip), f"capture {command}")
    assert isinstance(error, Unsupported)
    assert part in error.message
    assert "did you mean" not in error.message


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("nonsense", 199),
        ("summarize, nonsense", 198),
        ("generate a = nonsense(1)", 133),
        ("egen a = nonsense(seplen)", 133),
        ("local a : nonsense", 198),
        ("count [fweight=2]", 101),
        ("display _b[seplen]", 111),
        ("matrix accum = 1", 0),
        ("program drop nothing", 111),
    ],
)
def test_capture_catches_what_stata_would_raise(command, code):
    assert printed(iris(), f"capture {command}; display _rc") == str(code)


@pytest.mark.parametrize("command", ["probit", "nonsense"])
def test_a_captured_model_does_not_leave_the_last_fit_to_answer(command):
    session = iris()
    session.run("discrim knn sep*, group(species) k(3)")
    [note] = session.run(f"capture {command} species seplen").notes
    assert f"skipped {command}" in note
    assert command in failure(session, "capture predict p").message


def test_nostop_treats_gaps_as_capture_does(tmp_path):
    (tmp_path / "a.do").write_text("drop nothing\nprobit species seplen\nreshape long a\nclear\n")
    session = iris()
    assert "reshape" in failure(session, "do a, nostop").message
    assert "probit" in failure(session, "display e(N)").message
    assert len(session.data) == 150


@pytest.mark.parametrize(
    ("skipped", "reading"),
    [
        ("ttest seplen == 5", "replace seplen = r(mu_1)"),
        ("ttest seplen, by(g)", "replace seplen = `r(mu_1)' + 0"),
        ("ttest seplen == 5", "return list"),
        ("lookfor sep", "drop petlen `r(varlist)'"),
        ("probit species seplen", "keep if e(sample)"),
        ("probit species seplen", "replace seplen = _b[seplen]"),
        ("probit species seplen", "replace seplen = _se[_cons]"),
        ("probit species seplen", "replace seplen = e(N)"),
        ("probit species seplen", "matrix b = e(b)"),
        ("probit species seplen", "estimates store a"),
        ("estpost summarize seplen", "replace seplen = e(N)"),
        ("margins, post", "replace seplen = e(N)"),
        ("summarize seplen [iweight=2]", "replace seplen = r(mean)"),
        ("summarize seplen, vsquish", "replace seplen = r(mean)"),
    ],
)
def test_results_of_a_skipped_command_cannot_be_read(skipped, reading):
    session = iris(skip_unsupported=True)
    session.run(f"discrim knn sep*, group(species) k(3); summarize petlen; {skipped}")
    before = session.data
    assert skipped.split()[0].rstrip(",") in failure(session, f"capture {reading}").message
    assert session.data.equals(before)


def test_the_return_code_of_a_skipped_check_is_unknown():
    session = iris()
    assert "ttest" in failure(session, "capture ttest seplen == 1; display _rc").message
    assert printed(session, "capture count; display _rc") == "0"


def test_later_commands_store_results_again():
    session = iris(skip_unsupported=True)
    session.run("probit species seplen; discrim knn sep*, group(species) k(3); count")
    assert printed(session, "browse; display r(N), e(k_nn)") == "150 3"


@pytest.mark.parametrize("command", ["estat vce", "estimates describe", "ttest"])
def test_the_message_names_the_command(command):
    assert f"does not have Stata's {command};" in failure(iris(), command).message


@pytest.mark.parametrize(
    "command", ["table species, statistic(mean seplen)", "dtable sep*", "etable", "collect clear"]
)
def test_a_table_that_only_prints_is_skipped(command):
    assert printed(iris(skip_unsupported=True), f"{command}; count") == "150"


@pytest.mark.parametrize(
    "command",
    [
        "table species, contents(mean seplen) replace",
        "dtable sep*, export(table.docx)",
        "collect export table.docx",
        "collect: regress seplen petlen",
    ],
)
def test_a_table_that_leaves_something_behind_is_not(command):
    assert "cannot be skipped" in failure(iris(skip_unsupported=True), command).message


def test_a_skipped_table_names_a_command_that_works():
    session = Session(skip_unsupported=True)
    session.run("sysuse default; logit default balance; estimates store small")
    [note] = session.run("est stat small").notes
    assert "estimates table with stats(ll aic bic)" in note
    figures = session.run("estimates table small, stats(ll aic bic)")["stats"]["small"]
    assert figures["aic"] == pytest.approx(4 - 2 * figures["ll"])
