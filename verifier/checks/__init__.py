"""What is asked of a game, which engine answers, and the verdicts."""
