"""Commands for scripts: control, macros, programs and matrices."""
