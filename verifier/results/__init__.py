"""What the analyses find, as plain data."""
