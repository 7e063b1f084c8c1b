"""Every position's value: where it lies, in memory and on disk, and the player that looks it up."""
