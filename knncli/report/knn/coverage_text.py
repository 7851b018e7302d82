"""Saying how a score's rows were scored, and how many: in words, and as values."""

from typing import Any

from knncli.errors import counted
from knncli.model.scored_by import Coverage, Scoring

PHRASES = {
    Scoring.RESUBSTITUTION: "by resubstitution",
    Scoring.LEAVE_ONE_OUT: "by leave-one-out",
    Scoring.CROSS_VALIDATED: "by cross-validation",
    Scoring.HELD_OUT: "held out",
}
KEYS = {
    Scoring.RESUBSTITUTION: "N_resubstitution",
    Scoring.LEAVE_ONE_OUT: "N_loo",
    Scoring.CROSS_VALIDATED: "N_cv",
    Scoring.HELD_OUT: "N_held_out",
}


def titled(coverage: Coverage, noun: str) -> str:
    """As in "Leave-one-out metrics"."""
    way = f"{coverage.name} set" if coverage.name else coverage.ways
    title = f"{way} {noun}"
    return title[0].upper() + title[1:]


def sentence(coverage: Coverage) -> str:
    parts = [
        f"{counted(count, 'observation')} {PHRASES[way]}" for way, count in coverage.counts.items()
    ]
    passed_over = f"; {coverage.passed_over:,} not scored" if coverage.passed_over else ""
    apart = ", each unseen by the search" if coverage.apart_from_search else ""
    return f"Scored {' and '.join(parts)}{apart}{passed_over}"


def notes_unless_plain(coverage: Coverage) -> list[str]:
    """The tables of a fit's own sets say it all in their titles and totals, as Stata's do."""
    is_plain = (coverage.is_whole_sample or coverage.name) and not coverage.passed_over
    return [] if is_plain and not coverage.apart_from_search else [sentence(coverage)]


def values(coverage: Coverage) -> dict[str, Any]:
    return {
        "scored_by": coverage.ways,
        "N": coverage.total,
        **{KEYS[way]: count for way, count in coverage.counts.items()},
        "N_passed_over": coverage.passed_over,
    }
