"""One module for each command, named after it. Its docstring is its help. It has `add_arguments` and `run`."""

NAMES = (
    "studio",
    "new",
    "check",
    "play",
    "explore",
    "questions",
    "diff",
    "book",
    "print",
    "odds",
    "explain",
    "fmt",
    "lsp",
    "completion",
)
"""In the order in which `--help` lists them."""
