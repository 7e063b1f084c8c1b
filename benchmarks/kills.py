"""a run that is killed 100 times at random moments, against the same run left alone"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import snowball
from snowball.players.runs.folder import Folder
from snowball.support.files.formats import CHECKPOINT

KILLS, GENERATIONS = 100, 100_000
# Generations are so short that many kills land while a file is written, and each has a checkpoint.
PROGRAM = """
import math, sys, snowball
from snowball.evolution import loop
loop._CHECKPOINT_SECONDS, loop._CHECKPOINT_SHARE = 0, math.inf
snowball.evolve(resume=sys.argv[1], generations=int(sys.argv[2]), on_start=lambda _: print(flush=True))
"""
RECIPE = snowball.Recipe(
    evaluator="dense",
    strategy={"kind": "self-adaptive", "parents": 4, "children": 4},
    fitness={"kind": "hall-of-fame", "rounds": 1},
    search={"depth": 1},
    measure={"depth": 1, "games": 2, "final_games": 2},
    population_every=3,
)


def checkpointed(folder: Folder) -> int:
    latest = folder.checkpoint if folder.checkpoint.exists() else folder.earlier_checkpoint
    return CHECKPOINT.read_arrays(latest)[0]["generation"]


def main() -> None:
    chance = random.Random(1)
    with tempfile.TemporaryDirectory() as parent:
        folder = Folder(
            snowball.evolve(RECIPE, out=Path(parent, "killed"), generations=1, progress=False).path
        )
        reached, mid_write = [1], 0
        for _ in range(KILLS):
            command = [sys.executable, "-c", PROGRAM, str(folder.path), str(GENERATIONS)]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
                process.stdout.readline()
                time.sleep(chance.uniform(0, 1))
                if process.poll() is not None:
                    raise SystemExit("the run did not resume")
                process.kill()
            reached.append(checkpointed(folder))
            mid_write += any(folder.path.rglob("*.partial"))
            # A row is logged just before its checkpoint is written.
            if reached[-1] < max(reached[-2], snowball.load_run(folder.path).generations - 1):
                raise SystemExit(f"a checkpoint was lost: {reached}")
        total = reached[-1] + 2
        killed = snowball.evolve(resume=folder.path, generations=total, progress=False)
        whole = snowball.evolve(RECIPE, out=Path(parent, "whole"), generations=total, progress=False)
        same = sum(
            killed.best(g).weights.tobytes() == whole.best(g).weights.tobytes() for g in range(1, total + 1)
        )
    print(
        f"  no checkpoint lost; {mid_write} kills cut a file short; {same} of {total} generations are equal"
    )
