"""Delete the protocol's game files in the comm folder, and nothing else."""

import argparse
import sys

from variables import COMM

from snowball import SnowballError
from snowball.checkers.protocol.comm import Comm

if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    try:
        print(f"Game files deleted from {COMM}: {Comm(COMM).clear()}")
    except SnowballError as error:
        sys.exit(f"clean: {error}")
