"""Plays any game fast, and knows no run folder or screen."""
