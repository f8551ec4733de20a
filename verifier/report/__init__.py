"""Results in words, and in each format: text for a terminal, JSON, the formats for CI, and HTML."""
