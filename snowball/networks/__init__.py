"""The evaluators that fit any game."""
