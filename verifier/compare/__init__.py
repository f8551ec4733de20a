"""Two readings or two versions of a game side by side: the analyses behind `questions`, `diff` and `unclear`."""
