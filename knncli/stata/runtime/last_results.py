"""The last r() and fit, and what is known to be absent from them.

Reading a result that Stata would have here is an error. Any other name is missing, as in Stata.
"""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from knncli.errors import ReturnCode, Unsupported

if TYPE_CHECKING:
    from knncli.model.model import Model
    from knncli.model.other_estimates import OtherEstimates

# What Stata stores and knncli may not, by the command, or by the command and an option.
# A result that knncli does store is found first, so its name may stay here.
STATA_RETURNS = {
    "correlate, covariance": "Var_1 Var_2",
    "describe": "width datalabel",
    "describe, varlist": "sortlist",
    "drop": "N_drop k_drop",
    "keep": "N_drop k_drop",
    "estat classtable": "nvalues",
    "import delimited": "N k delimiters encoding",
    "import excel": "N k",
    "label list": "k min max hasemiss",
    "levelsof": "N",
}
_EVERY_DISCRIM = "marginsnotok predict estat_cmd properties"
_POOLED = "SSCP_W W_eigvals W_eigvecs S Sinv sqrtSinv"
STATA_ESTIMATES = {
    "knn": f"{_EVERY_DISCRIM} {_POOLED} s2d community datasignature datasignaturevars",
    "lda": _EVERY_DISCRIM,
    "qda": _EVERY_DISCRIM,
    "logistic": f"{_EVERY_DISCRIM} dropped",
}


def absent(what: str, reason: str) -> Unsupported:
    return Unsupported(f"{what} is not available: {reason}", code=ReturnCode.NOT_FOUND)


def was_skipped(what: str, command: str) -> Unsupported:
    return absent(what, f"it would come from {command}, which was skipped")


def stored_by_stata(command: str, options: Iterable[str]) -> list[str]:
    """List the names in r() that Stata's command sets and knncli's may not."""
    keys = [command, *(f"{command}, {option}" for option in options)]
    return [name for key in keys for name in STATA_RETURNS.get(key, "").split()]


class LastResults:
    """Its parts are replaced and never changed in place, so a shallow copy is a snapshot."""

    def __init__(self) -> None:
        self.returned: Mapping[str, Any] = {}
        self.model: Model | None = None
        self.other: OtherEstimates | None = None  # at most one of these two is set
        self.skipped_returner = ""
        self.skipped_estimator = ""
        self._not_returned: Mapping[str, str] = {}  # the command that would have set each name

    def set_returned(self, values: Mapping[str, Any]) -> None:
        self.returned = values
        self.skipped_returner = ""
        self._not_returned = {}

    def add_returned(self, values: Mapping[str, Any]) -> None:
        """Add to r(). After a skipped command, the other names are still unknown."""
        self.returned = {**self.returned, **values}

    def set_model(self, model: "Model | None") -> None:
        self.model = model
        self.other = None
        self.skipped_estimator = ""

    def set_other(self, other: "OtherEstimates") -> None:
        self.set_model(None)
        self.other = other

    def withhold(self, names: list[str], command: str) -> None:
        """Mark names in r() that the command would have set in Stata."""
        self.returned = {name: value for name, value in self.returned.items() if name not in names}
        self._not_returned = {**self._not_returned, **dict.fromkeys(names, command)}

    def skip_returning(self, command: str) -> None:
        self.set_returned({})
        self.skipped_returner = command

    def skip_estimating(self, command: str) -> None:
        self.set_model(None)
        self.skipped_estimator = command

    def refuse_if_skipped(self, kind: str, name: str = "") -> None:
        """Fail if r(), s() or e() belongs to a command that was skipped."""
        command = self.skipped_estimator if kind == "e" else self.skipped_returner
        was_added_since = kind == "r" and name in self.returned
        if command and not was_added_since:
            raise was_skipped(f"{kind}({name})", command)

    def refuse_if_in_stata(self, kind: str, name: str) -> None:
        """Fail if Stata would have a result that knncli does not."""
        if kind == "r" and name in self._not_returned:
            raise absent(f"r({name})", f"knncli's {self._not_returned[name]} does not store it")
        if kind == "e" and self.other:
            patterns = self.other.only_in_stata.split()
            if any(fnmatchcase(name, pattern) for pattern in patterns):
                raise absent(f"e({name})", f"knncli's {self.other.command} does not store it")
        if kind == "e" and self.model:
            method = self.model.fit.spec.method
            patterns = STATA_ESTIMATES.get(method, "").split()
            if any(fnmatchcase(name, pattern) for pattern in patterns):
                raise absent(f"e({name})", f"knncli's discrim {method} does not store it")
