"""The words and signs that name units."""

import re

# Only listed words are units, as P12, 3b and 2nd are codes.
CURRENCY = (
    r"[A-Z]{0,2}\$|[¢£¤¥\u20a0-\u20c0]|Rs\.?|Rp\.?|kr\.?|zł|Kč|Ft|KSh"
    r"|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|BRL|MXN|ZAR"
)
MEASURE = (
    r"[kcmµμn]m|[kmµμ]g|[cdm][lL]|ms|min|sec|hrs?|in|ft|mi|lbs?|oz|ha|m[²³]|°[CF]?"
    r"|km/h|mph|kWh?|kcal|mmHg|bpm|[kMG]?Hz|[kMGT]B|(?<=\s)[mglLsh]"
)
# These head a column, but seldom follow a number. A letter alone may be a code for missing.
_HEADING = (
    r"[un]g|um|[kcm]?m\^?[23]|m/s|[kMh]Pa|m?bar|psi|pp[mbt]|[mµμu]?mol|m[VA]|k[JN]|[MG]Wh?|dB|rpm"
    r"|Nm|mpg|(?i:deg(?:rees?)? ?[CF]?|celsius|percent|pct|units?|count|yrs?|y{2,4}|hh:mm"
    r"|(?:year|month|week|day|hour|minute|second|dollar|euro|pound|tonne|ton|mile|gram)s?"
    r"|(?:kilo|centi|milli)?(?:met|lit)(?:er|re)s?|kilograms?|inches|feet|thousands|[mb]illions)"
)
_UNIT = rf"%|‰|{CURRENCY}|{MEASURE}|{_HEADING}"
_UNIT_CELL = rf"[(\[]?(?:in )?(?:per .+|(?:[\w/-]+/)?(?:{_UNIT})(?:[/-].+| per .+)?)[)\]]?"


def is_unit(cell: str) -> bool:
    """Whether a cell is a unit and no amount: kg, (mg/L), per 1,000 or yyyy-mm-dd."""
    is_amount = cell[:1].isdigit() and not cell.startswith("1/")
    return not is_amount and re.fullmatch(_UNIT_CELL, cell) is not None
