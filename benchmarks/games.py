"""moves/s in 4-ply games on one core, against the baselines; the median and range of 5 turns"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import moves_per_second, ratios, spread

BASELINES = Path(__file__).parent / "baselines"
KINDS = ("material", "piece-square", "dense", "spatial")
FLAGS = ("-O3", "-march=native", "-ffast-math")
GAMES, TURNS = 200, 5


def reported_speeds(*command: str | Path) -> list[float]:
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [float(speed) for speed in re.findall(r"(\d+) moves/s", output)]


def main() -> None:
    if not shutil.which("g++"):
        print("  skipped: the C++ baseline needs g++")
        return
    native, ours, plain = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "native"
        subprocess.run(["g++", *FLAGS, BASELINES / "native.cpp", "-o", program], check=True)
        for turn in range(TURNS):
            native.append(reported_speeds(program, str(GAMES)))
            ours.append([moves_per_second(kind, GAMES, 1) for kind in reversed(KINDS)][::-1])
            plain += reported_speeds(sys.executable, BASELINES / "plain.py", "2", str(turn))
    for kind, fast, baseline in zip(KINDS, zip(*ours, strict=True), zip(*native, strict=True), strict=True):
        print(f"  {kind:<13}{spread(fast, ',.0f')} moves/s, {ratios(fast, baseline)} × C++")
    spatial = [speeds[-1] for speeds in ours]
    print(f"  {'spatial':<13}{ratios(spatial, plain)} × DEAP + NumPy, at {spread(plain, '.0f')} moves/s")
