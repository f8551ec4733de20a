"""From files and the options of a call to built games, and holding a game against its draft."""
