"""Results: plain records, each of which gives its own text and its values for JSON and r()."""
