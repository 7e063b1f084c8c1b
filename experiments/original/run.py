"""A person plays the engine on the board, which also offers the engine that waits on the comm folder."""

import sys

from variables import COMM, player_arguments, read_variables

from snowball.app.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["play", "--mode", "person", "--comm", COMM, *player_arguments(read_variables(__doc__))]))
