"""Two people play on the board."""

import sys

from variables import COMM, player_arguments, read_variables

from snowball.app.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["play", "--mode", "people", "--comm", COMM, *player_arguments(read_variables(__doc__))]))
