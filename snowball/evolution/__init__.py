"""Recipes, strategies, fitness schemes and the loop: the only importer of DEAP."""
