"""`python -m knncli.stata.manual` rewrites every generated file."""

from knncli.stata.manual.generated import generated_files

for path, content in generated_files():
    path.write_text(content, encoding="utf-8", newline="\n")
