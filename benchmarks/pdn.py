"""the time and peak memory of reading PDN, at 10,000 and 100,000 games"""

import itertools
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from snowball.checkers import Board
from snowball.engine.game.transcript import Transcript

# A process of its own for each file, as peak memory never falls. The first game loads the kernels.
_READ = """
import resource, sys, time
from snowball.checkers import read_pdn
games = read_pdn(sys.argv[1])
moves = len(next(games).moves)
began = time.process_time()
moves += sum(len(game.moves) for game in games)
print(moves, time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def _random_game(seed: int) -> str:
    rng, board, moves = random.Random(seed), Board(), []
    while not board.outcome:
        moves.append(rng.choice(board.legal_moves))
        board = board.play(moves[-1])
    tags = {"Event": f"Game {seed}", "Black": "Random", "White": "Random"}
    return f"{Transcript(Board(), moves, tags, comments={6: 'a comment'})}\n\n"


def _measure(path: Path) -> tuple[float, float]:
    done = subprocess.run([sys.executable, "-c", _READ, path], check=True, capture_output=True, text=True)
    moves, seconds, peak = map(float, done.stdout.split())
    peak /= 1e6 if sys.platform == "darwin" else 1e6 / 1024
    file = f"{path.stem:>7} games, {path.stat().st_size / 1e6:.0f} MB"
    print(f"  {file}: {seconds:.1f} s, {moves / seconds:,.0f} moves/s, peak {peak:.0f} MB")
    return seconds, peak


def main() -> None:
    games, measured = [_random_game(seed) for seed in range(1000)], []
    with tempfile.TemporaryDirectory() as folder:
        for count in (10_000, 100_000):
            path = Path(folder, f"{count:,}.pdn")
            with path.open("w", encoding="utf-8") as file:
                file.writelines(itertools.islice(itertools.cycle(games), count))
            measured.append(_measure(path))
    time, memory = (large / small for small, large in zip(*measured, strict=True))
    print(f"  10 × the games takes {time:.1f} × the time and {memory:.2f} × the memory")
