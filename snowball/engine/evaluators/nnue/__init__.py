"""An efficiently updated network: a wide, sparse first layer, and a small head for each phase of the game."""
