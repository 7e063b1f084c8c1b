"""Matches and tournaments: their openings, their results, and how sure those are."""
