"""One result, shown as terminal text, Markdown, LaTeX and HTML."""
