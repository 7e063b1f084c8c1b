"""Recipes compared over several seeds."""
