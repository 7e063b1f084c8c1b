"""MiniMaxOpening at depth 5 from the empty board; the median and range of 7 turns"""

import tempfile
import time
from pathlib import Path

import morris
from benchmarks.measuring import spread
from benchmarks.startup import compare

EMPTY = "x" * 18


def million_leaves_per_second() -> float:
    began = time.perf_counter()
    leaves = morris.run_program("MiniMaxOpening", EMPTY, 5).evaluated
    return leaves / (time.perf_counter() - began) / 1e6


def main() -> None:
    million_leaves_per_second()
    print(f"  {spread([million_leaves_per_second() for _ in range(7)], '.0f')} M leaves/s")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_text(EMPTY)
        compare("as a whole process", "-m", "morris", "MiniMaxOpening", f"{folder}/in", f"{folder}/out", "5")
