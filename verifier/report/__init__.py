"""Results to text for a terminal, and to JSON."""
