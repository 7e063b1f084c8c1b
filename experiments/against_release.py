"""Today's checkers champion against the first release's, on the ballots, with equal time for each move.

The release is unpacked from git, and plays from a process of its own as an outside player.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import snowball
from snowball.checkers import GAME, Board
from snowball.contests.conduct import duration
from snowball.contests.matches import openings_for
from snowball.contests.statistics import rating
from snowball.errors import whole_number
from snowball.support.limits import DEFAULT_BOOK_PLIES

RELEASE = "1c6ea40"
ROOT = Path(__file__).resolve().parents[1]
# This runs in the release's tree. It follows the game on its own board, so it sees repetitions, and it
# chooses as its own referee does: with one searcher for the game, and no search for a forced move.
# Its clock starts inside its search, so neither the pipe nor Python takes any of its time.
ENGINE = """
import random, sys
import snowball
from snowball.checkers import Board
from snowball.player import squad_of
from snowball.search.thinker import Thinker

player, seeds = snowball.load_player("champion", seconds=float(sys.argv[1])), random.Random(sys.argv[2])
player.with_budget(nodes=10_000).analyse(Board())
print("ready", flush=True)
for line in sys.stdin:
    command, _, argument = line.strip().partition(" ")
    if command == "new":
        board, thinker = Board(argument), Thinker(squad_of(player))
        print("ready", flush=True)
        continue
    board = board.play(argument) if argument else board
    move, seconds = board.legal_moves[0], 0.0
    if len(board.legal_moves) > 1:
        thought = thinker.think(board.position, seeds.getrandbits(62), past=board.past)
        move, seconds = board.move_with_code(thought.code), thought.seconds
    board = board.play(move)
    print(move, seconds, flush=True)
"""


class Release:
    """The release's champion. `seconds` is the time of its searches, as it measures them itself."""

    name = f"release {RELEASE}"

    def __init__(self, tree: Path, seconds: float, seed: int) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-c", ENGINE, str(seconds), str(seed)],
            cwd=tree,
            env=os.environ | {"PYTHONPATH": str(tree)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.seconds = 0.0
        self._answer()

    def _answer(self) -> list[str]:
        if not (words := self.process.stdout.readline().split()):
            raise snowball.SnowballError(f"{self.name} has stopped")
        return words

    def _ask(self, line: str) -> list[str]:
        print(line, file=self.process.stdin, flush=True)
        return self._answer()

    def begin_game(self, board: Board) -> None:
        self.board = board
        self._ask(f"new {board.fen()}")

    def choose(self, board: Board) -> str:
        replies = (move for move in self.board.legal_moves if self.board.play(move) == board)
        move, seconds = self._ask(f"after {next(replies, '')}")
        self.board, self.seconds = board.play(move), self.seconds + float(seconds)
        return move


def play(options: argparse.Namespace, tree: Path, fens: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The points of each pair of games; and rows of seconds and of moves, for us and for the release."""
    player = snowball.load_player(options.player, game=GAME).with_budget(seconds=options.time)
    release = Release(tree, options.time, options.seed)
    with release.process:
        result = snowball.match(player, release, book=fens, seed=options.seed)
    if result.forfeits:
        raise snowball.SnowballError(next(iter(result.forfeits.values())))
    # We have the first move in the first game of each pair, and the release in the second.
    plies = np.array(result.table["plies"])
    ours = ((plies[::2] + 1) // 2 + plies[1::2] // 2).sum()
    seconds = [result.seconds_per_move[0] * ours, release.seconds]
    return result.pairs, np.array([seconds, [ours, plies.sum() - ours]])


def report(pairs: np.ndarray, seconds: np.ndarray, moves: np.ndarray, player: str) -> str:
    score, (low, high) = pairs.mean(), rating.score_interval(pairs.mean(axis=1))
    elo, elo_low, elo_high = (rating.elo(each, pairs.size) for each in (score, low, high))
    ours, theirs = map(duration, seconds / moves)
    return (
        f"  wins {np.sum(pairs == 1)}, draws {np.sum(pairs == 0.5)}, losses {np.sum(pairs == 0)}\n"
        f"  score {score:.1%} (95% interval {low:.1%} to {high:.1%})\n"
        f"  Elo {elo:+z.0f} ({rating.span(elo_low, elo_high, score)})\n"
        f"  time a move, forced moves included: {ours} for {player}, {theirs} for the release"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--player", default="champion", help="default: champion")
    add("--time", type=float, default=0.01, metavar="SECONDS", help="for each move (default: 0.01)")
    add("--book", default="ballots", help="a file of openings (default: the ballots)")
    add("--games", type=int, help="default: the whole book, with both colours")
    add("--seed", type=int, default=0)
    add(
        "--jobs", type=int, default=os.cpu_count(), help="processes that share the games (default: the cores)"
    )
    options = parser.parse_args()

    player = snowball.load_player(options.player, game=GAME).with_budget(seconds=options.time)
    openings = openings_for(GAME, options.games, options.seed, options.book, DEFAULT_BOOK_PLIES)
    fens = [openings.board(index).fen() for index in range(len(openings))]
    jobs = min(whole_number("--jobs", options.jobs, 1, 1024), len(fens))
    print(f"{player} against {Release.name}, {2 * len(fens)} games from {openings}", flush=True)
    for note in openings.notes:
        print(f"  Note: {note}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, stdout=subprocess.PIPE)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
            shares = [pool.submit(play, options, Path(folder), fens[job::jobs]) for job in range(jobs)]
            pairs, times = zip(*(share.result() for share in shares), strict=True)
    print(report(np.concatenate(pairs), *sum(times), player.name))


if __name__ == "__main__":
    try:
        main()
    except snowball.SnowballError as error:
        sys.exit(f"against_release: {error}")
