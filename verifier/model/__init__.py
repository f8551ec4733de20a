"""Tree, settings and readings to a typed, finite `Game`, with its constants worked out."""
