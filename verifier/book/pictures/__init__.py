"""Positions, pieces and turns as pictures."""
