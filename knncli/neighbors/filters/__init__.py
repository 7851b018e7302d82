"""Cheap keys that bound a measure's distances, so that a scan can pass over most pairs."""
