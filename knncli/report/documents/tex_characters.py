"""Text as LaTeX, and what a document needs in order to print it."""

import re
import unicodedata

from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

# At the start of a row, [ and * would be read as part of the command that ends the row before.
# In LaTeX's usual font, | prints as a dash, and two hyphens join into one.
MORE_ESCAPES = {
    ord("["): "{[}",
    ord("*"): "{*}",
    ord("|"): r"\textbar",
    ord("-"): "-{}",
    ord("\N{NON-BREAKING HYPHEN}"): "-{}",
}
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[UnicodeToLatexConversionRule(RULE_DICT, MORE_ESCAPES), "defaults"],
    unknown_char_warning=False,
)
# What compiles in pdfLaTeX with T1 fonts alone. For much else, pylatexenc gives commands of
# packages that it does not name, so that is left as it is.
_IN_PDFLATEX = re.compile(
    "["
    "\x00-\u0148\u014a-\u017e\u01c4-\u01d4\u0218-\u021b\u02bcƒẞ"  # Latin
    "\u0386\u0388-\u038a\u038c\u038e\u038f\u0391-\u03a1\u03a3-\u03ceϑϕϖϱϵ"  # Greek
    "\u2002-\u200a\u200c\u2010-\u2016\u2018-\u201a\u201c-\u201e"  # blanks, dashes and quotes
    "\u2020-\u2022\u2024-\u2026\u2030-\u2034\u2039-\u203b\u2044\u2060"  # other punctuation
    "\u2070\u2071\u2074-\u208e\ufb00-\ufb04"  # superscripts, subscripts and ligatures
    "฿₡₤₦₩₫€₱℃℉ℏ\u2113№℗℞℠™℧℮ℵ○◦◯△▽♪"
    "\u2190-\u2199↦↩↪⇌\u21d0-\u21d5\u27f5-\u27fa"  # arrows
    "∀∂∃\u2206-\u220d\u220f-\u2213\u2215\u2217-\u221e∠\u2223∥\u2227-\u222b∮"  # mathematics
    "\u223c≃≅≈≠≡≤≥≪≫≺≻\u2282-\u2287\u2295-\u2299\u22a2-\u22a5⋅⋮⋯\u2308-\u230b⟨⟩"
    "]+"
)
FOR_PDFLATEX = "% These tables need \\usepackage{booktabs} and \\usepackage[T1]{fontenc}."
FOR_ANY_SCRIPT = (
    "% These tables need LuaLaTeX or XeLaTeX, \\usepackage{booktabs}, \\usepackage{fontspec}, "
    "and \\setmainfont with a font that has their characters."
)


def escaped(text: str) -> str:
    composed = unicodedata.normalize("NFC", text)
    return _IN_PDFLATEX.sub(lambda run: _ENCODER.unicode_to_latex(run[0]), composed)


def requirements(lines: list[str]) -> str:
    """A comment that says what a document needs for these lines of LaTeX."""
    if all(_IN_PDFLATEX.fullmatch(line) for line in lines if line):
        return FOR_PDFLATEX
    return FOR_ANY_SCRIPT
