"""Models of named variables. Nothing here parses commands, prints, or knows of a workspace.

`fitting.fit(spec, data)` gives a `Fit`, which never changes. A `Model` puts a fit to work on
datasets, and remembers its searches.
"""
