"""Arrays in, arrays out. Nothing here knows about Stata, files or reports."""
