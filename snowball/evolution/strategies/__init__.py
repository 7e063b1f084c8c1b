"""How one generation leads to the next."""
