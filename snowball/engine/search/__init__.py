"""The one alpha-beta search and the whole-game loop, compiled, with their doors from Python."""
