"""Results: plain records, each of which gives its blocks and its values for JSON and r()."""
