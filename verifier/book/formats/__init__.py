"""A `Document` as Markdown, HTML or PDF."""
