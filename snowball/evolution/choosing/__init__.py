"""Choosing the settings that a recipe leaves out: a survey of the game, rules of thumb, and a race."""
