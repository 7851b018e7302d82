import pytest

from knncli import Session
from knncli.errors import Unsupported
from knncli.stata.commands import Stores
from knncli.stata.commands.table import COMMANDS

from helpers import failure, printed, with_data

KNN = "discrim knn sep*, group(species) k(3)"
LEAVE_R_ALONE = """
    append args assert by bysort capture cd clear clonevar cls collapse compress confirm
    continue decode destring discard display do egen else encode erase ereturn error estat:list
    estimates:clear estimates:drop estimates:restore estimates:save estimates:store
    estimates:use exit expand export foreach format forvalues generate geonear global gsort help if
    import:parquet import:sasxport5 import:sasxport8 include input insheet knnplot label list
    local log macro mark markout marksample matrix merge mkdir mkmat more mvdecode mvencode
    noisily order outsheet post postclose postfile postutil predict predict:after:logit
    predict:after:mlogit predict:after:regress preserve program pwd quietly recode rename
    replace restore return rm run sample save scalar set sort svmat syntax sysuse tempfile
    tempname tempvar timer tokenize tostring use version while xi xtile
    duplicates gettoken isid matlist unab
"""


@pytest.mark.parametrize(
    ("script", "result"),
    [
        (f"{KNN}; capture matrix S = e(S)", "e(S)"),
        (f"{KNN}; display `e(datasignature)'", "e(datasignature)"),
        ("discrim qda sep*, group(species); display e(predict)", "e(predict)"),
        ("discrim logistic sep*, group(species); display e(dropped)", "e(dropped)"),
        ("describe; display r(width)", "r(width)"),
        (f"{KNN}; display e(r2)", "e(r2)"),
        (f"summarize; {KNN}; display r(mean)", "r(mean)"),
        ("summarize; regress seplen petlen; display r(mean)", "r(mean)"),
        ("summarize; pca sep*; display r(mean)", "r(mean)"),
        ("regress seplen petlen; capture display `e(marginsok)'", "e(marginsok)"),
        ("duplicates tag species, generate(t); display r(unique_value)", "r(unique_value)"),
        ("label define a 1 a; summarize; label list a; display r(max)", "r(max)"),
    ],
)
def test_a_result_that_may_be_only_statas_is_an_error(script, result):
    error = failure(Session(), f"sysuse iris; {script}")
    assert isinstance(error, Unsupported)
    assert result in error.message


@pytest.mark.parametrize(
    "script",
    [
        "quietly summarize seplen; display r(p50)",
        "quietly correlate sep*; display r(Var_1)",
        f"quietly {KNN}; display e(wtype)",
        "quietly regress seplen petlen; display e(N_clust)",
        "display e(S)",
        "generate big = seplen > 6; quietly logit big petwid; display e(df_r)",
        "quietly regress seplen petlen; display e(prefix)",
        "quietly tabstat seplen, by(species) save; display r(name4)",
    ],
)
def test_a_result_that_stata_lacks_too_is_missing(script):
    assert printed(Session(), f"quietly sysuse iris; {script}") == "."


def test_every_command_says_what_it_stores():
    """A command that is left to the default keeps the old r(), so each must be named here."""
    silent = set()
    for command in COMMANDS.all():
        family = command.name.split()[0]
        if command.stores == Stores.NOTHING:
            is_mixed = family in ("estat", "estimates", "import", "predict")
            silent.add(command.name.replace(" ", ":") if is_mixed else family)
    assert silent == set(LEAVE_R_ALONE.split())


def test_a_command_replaces_the_results_before_it():
    session = Session()
    session.run("sysuse iris; count if petlen > 6; duplicates tag species, generate(t)")
    assert printed(session, "display r(N)") == "150"
    session.run("generate big = petlen > 4; roctab big seplen, detail level(90)")
    assert printed(session, "display r(level), r(detail)[1,1], r(detail)[1,2]") == "90 4.3 100"
    session.run("summarize t; drop big")
    assert printed(session, "display r(mean), r(k_drop)") == "49 1"


def test_system_values():
    session = Session()
    assert printed(session, "display c(os)") in ("Unix", "MacOSX", "Windows")
    assert printed(session, "display c(Wdays)") == "Sun Mon Tue Wed Thu Fri Sat"
    assert printed(session, "display word(c(Months), 9), word(c(alpha), 26)") == "September z"
    assert printed(session, 'display c(level), c(dirsep), "$S_OS" == c(os)') == "95 / 1"
    assert printed(session, "version 15; display c(version)") == "15"


def test_estimates_have_statas_forms():
    session = with_data(x=[0, 1, 1, 0], y=[1, 1, 0, 0], g=[1, 2, 3, 3])
    results = session.run("discrim knn x y, group(g) k(1) measure(jaccard)")
    assert results["grouplabels"] == """`"1"' `"2"' `"3"'"""
    assert results["measure_type"] == "similarity"
    assert results["measure_binary"] == "binary"
