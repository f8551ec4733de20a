"""Secrets that a step gives away: what is looked out for, and what comes of it."""
