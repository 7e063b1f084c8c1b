"""this tree against the first release, unpacked beside it from git; the median and range of the turns"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import snowball
from benchmarks.measuring import ratios, spread

RELEASE = "1c6ea40"
HERE = Path(__file__).resolve().parents[1]
TURNS = 5
# Each job runs in both trees, on one core, and prints a speed.
GAMES = "from benchmarks.measuring import moves_per_second; print(moves_per_second({!r}, 200, 1))"
EVOLVE = """
import snowball, tempfile
with tempfile.TemporaryDirectory() as folder:
    recipe = snowball.Recipe(base={!r}, generations={}, measure=dict(games=2, final_games=2))
    log = snowball.evolve(recipe, start_from={!r}, out=folder + "/run", threads=1, progress=False).log
print(1 / log["seconds"][1:].mean())
"""
PROGRAM = """
import morris, time
for _ in range(3):
    began, leaves = time.perf_counter(), morris.run_program({!r}, {!r}, {}).evaluated
print(leaves / (time.perf_counter() - began) / 1e6)
"""
JOBS = {
    "MiniMaxOpening, M leaves/s": PROGRAM.format("MiniMaxOpening", "x" * 18, 6),
    "ABGame, M leaves/s": PROGRAM.format("ABGame", "xWBBBBxWxWxxWBWWBx", 11),
    "nnue, moves/s": GAMES.format("nnue"),
    "n-tuple, moves/s": GAMES.format("n-tuple"),
    # An evolved network's bounds are looser than a random one's.
    "evolved blondie24, generations/s": EVOLVE.format(
        "blondie24", 3, "generations/published/blondie24-seed-1"
    ),
}


def output_in(tree: Path, *arguments: str, **settings: str) -> str:
    command, settings = [sys.executable, *arguments], os.environ | settings | {"PYTHONPATH": str(tree)}
    return subprocess.run(command, cwd=tree, env=settings, check=True, capture_output=True, text=True).stdout


def first_run(tree: Path) -> tuple[float, str]:
    """The seconds of `snowball evolve` from an empty kernel cache, and how it went."""
    with tempfile.TemporaryDirectory() as folder:
        began, command = time.perf_counter(), ("-m", "snowball", "evolve", "--json", "--out", f"{folder}/run")
        score = json.loads(output_in(tree, *command, SNOWBALL_CACHE=folder))["score"]
        seconds = time.perf_counter() - began
        outside = 1 - snowball.load_run(f"{folder}/run").log["kernel_seconds"].sum() / seconds
    return seconds, f"{score:.1%} in {seconds:.1f} s, {outside:.0%} of it outside the kernels"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        trees = HERE, Path(folder)
        archive = subprocess.run(["git", "archive", RELEASE], cwd=HERE, check=True, capture_output=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        for name, job in JOBS.items():
            turns = [[float(output_in(tree, "-c", job)) for tree in trees] for _ in range(TURNS)]
            ours, theirs = zip(*turns, strict=True)
            print(f"  {name}: {spread(ours)}, {ratios(ours, theirs)} × the release's", flush=True)
        (ours, how), (theirs, how_then) = map(first_run, trees)
        print(f"  a first run: {how}\n  the release's: {how_then}\n  {ours / theirs:.0%} of its time")
