"""An engine waits on the comm folder, and plays one game."""

import sys

from variables import COMM, player_arguments, read_variables

from snowball.app.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["engine", "--comm", COMM, *player_arguments(read_variables(__doc__))]))
