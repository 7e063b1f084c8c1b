"""A player: made, named, saved and asked."""
