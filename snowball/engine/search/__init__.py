"""The one alpha-beta search, compiled, with its tables and the memory that it runs in."""
