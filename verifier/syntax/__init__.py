"""Text to tree: reading files, layout, parsing, includes and table files."""
