"""python MiniMaxGameImproved.py INPUT_FILE OUTPUT_FILE DEPTH"""

import sys

from morris.cli import script

sys.exit(script("MiniMaxGameImproved"))
