"""The renderers that turn blocks into HTML, TeX, Markdown, workbooks and CSV."""
