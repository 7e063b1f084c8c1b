"""Temporal-difference learning from a player's own games."""
