"""The manual in man/: as help text, as a man page, and the files generated from the commands."""
