"""Walking a game's positions: the reference search, random play, and what both look out for."""
