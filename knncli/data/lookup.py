"""Finding a variable by what the user called it, and explaining why it will not do."""

from knncli.data.dataset import Dataset, Variable
from knncli.data.text import cells
from knncli.errors import KnnError, ReturnCode, Span, closest

NAMES_SHOWN = 12


def find_variable(data: Dataset, name: str) -> list[str]:
    """List the candidates: by exact name, else by original header, else by abbreviation."""
    if name in data.variables:
        return [name]
    by_header = [own for own, variable in data.variables.items() if variable.header == name]
    if by_header:
        return by_header
    if name and data.abbreviations:
        return [own for own in data.variables if own.startswith(name)]
    return []


def not_found(data: Dataset, name: str, span: Span | None = None) -> KnnError:
    """Make the error for a name that is no variable's, with a hint at what was meant."""
    hint = _hint(data, name)
    if span and span.line[: span.start].rstrip().endswith(("==", "!=")):
        hint = f'text needs quotes, as in "{name}"; {hint}'
    return KnnError(f"variable {name} not found; {hint}", ReturnCode.NOT_FOUND, span)


def _hint(data: Dataset, name: str) -> str:
    if not data.variables:
        return "no data are loaded, so first load a file with use FILE"
    spellings = {
        variable.header: own for own, variable in data.variables.items() if variable.header
    }
    spellings |= {own: own for own in data.variables}
    nearest = closest(name, spellings)
    if nearest:
        return f"did you mean {spellings[nearest]}?"
    shown = list(data.variables)[:NAMES_SHOWN]
    if len(data.variables) > NAMES_SHOWN:
        shown.append("...")
    return f"the data have {' '.join(shown)}"


def require_numbers(
    name: str, variable: Variable, span: Span | None = None, advice: str = ""
) -> None:
    """Refuse a string variable. The message ends in `advice` unless a stray cell is to blame."""
    if not variable.is_text:
        return
    reason = cells.why_text(variable.values)
    ending = f": {reason}" if reason else advice
    raise KnnError(f"{name} is a string variable{ending}", ReturnCode.TYPE_MISMATCH, span)
