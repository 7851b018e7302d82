"""The last r(), s() and fit.

Reading a name that the last command did not store is an error, since Stata's might have stored it.
It is a missing value only after a command that declares that it stores all that Stata's does.
"""

from collections.abc import Mapping
from typing import Any

from knncli.errors import ReturnCode, Unsupported
from knncli.model.estimates import Estimates


def absent(what: str, reason: str) -> Unsupported:
    return Unsupported(f"{what} is not available: {reason}", code=ReturnCode.NOT_FOUND)


def was_skipped(what: str, command: str) -> Unsupported:
    return absent(what, f"it would come from {command}, which was skipped")


class LastResults:
    """Its parts are replaced and never changed in place, so a shallow copy is a snapshot."""

    def __init__(self) -> None:
        self.returned: Mapping[str, Any] = {}
        self.parsed: Mapping[str, str] = {}  # s(), which only `syntax` sets
        self.estimates: Estimates | None = None
        self.skipped_returner = ""
        self.skipped_estimator = ""
        self._partial_returner = ""

    def set_returned(self, values: Mapping[str, Any], *, partly_by: str = "") -> None:
        """Replace r(). `partly_by` names the command, if Stata's may store more than this."""
        self.returned = values
        self.skipped_returner = ""
        self._partial_returner = partly_by

    def add_returned(self, values: Mapping[str, Any]) -> None:
        """Add to r(). Other names stay as they were, known or unknown."""
        self.returned = {**self.returned, **values}

    def set_estimates(self, estimates: Estimates | None) -> None:
        self.estimates = estimates
        self.skipped_estimator = ""

    def skip_returning(self, command: str) -> None:
        self.set_returned({})
        self.skipped_returner = command

    def skip_estimating(self, command: str) -> None:
        self.set_estimates(None)
        self.skipped_estimator = command

    def refuse_if_skipped(self, kind: str, name: str = "") -> None:
        """Fail if r(), s() or e() belongs to a command that was skipped."""
        command = self.skipped_estimator if kind == "e" else self.skipped_returner
        was_added_since = kind == "r" and name in self.returned
        if command and not was_added_since:
            raise was_skipped(f"{kind}({name})", command)

    def refuse_unless_missing_in_stata(self, kind: str, name: str) -> None:
        """Fail at a name that was not stored, unless it is known that Stata lacks it too."""
        estimates = self.estimates
        command = ""
        if kind == "r":
            command = self._partial_returner
        elif kind == "e" and estimates and not estimates.stores_all:
            command = "" if name in estimates.stored_if_applicable.split() else estimates.command
        if command:
            listing = "return list" if kind == "r" else "ereturn list"
            reason = f"knncli's {command} did not store it; {listing} shows what it did"
            raise absent(f"{kind}({name})", reason)
