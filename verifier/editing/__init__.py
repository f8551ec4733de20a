"""What an editor wants to know of a game, in no particular protocol."""
