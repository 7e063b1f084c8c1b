"""Batches of games: who plays whom, from where, on all cores."""
