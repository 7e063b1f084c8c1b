"""a tournament of 200 players, against the time of its games alone"""

import itertools
import time

import numpy as np

import snowball
from benchmarks.measuring import ratios, spread
from snowball.contests.matches import openings_for
from snowball.engine.arena.batches import play_games, schedule, with_both_colours
from snowball.players.player import group_of
from snowball.support.limits import DEFAULT_BOOK_PLIES
from snowball.support.streams import stream

_PLAYERS, _TURNS = 200, 3


def _clocks() -> np.ndarray:
    """CPU time also counts NumPy's idle threads, and elapsed time a busy machine's other work."""
    return np.array([time.process_time(), time.perf_counter()])


def main() -> None:
    """At one ply and two games a pairing, where the games are the least part of the work."""
    weights = np.random.default_rng(0).normal(0, 0.1, (_PLAYERS, 128))
    players = [snowball.Player("piece-square", each, 1, f"p{number}") for number, each in enumerate(weights)]
    first, second = np.array(list(itertools.combinations(range(_PLAYERS), 2))).T
    opening = openings_for(players[0].game, 2, 0, None, DEFAULT_BOOK_PLIES).positions
    seed = stream(0, "ties").integers(2**63, size=1)
    fixtures = with_both_colours(schedule(first, second, np.repeat(opening, len(first), axis=0), seed))
    groups = [group_of(player) for player in players]
    snowball.match(*players[:2], games=2, threads=1)
    whole, alone = np.zeros((2, _TURNS, 2))
    for turn in range(_TURNS):
        began = _clocks()
        standings = snowball.tournament(players, games=2, threads=1)
        str(standings)
        middle = _clocks()
        games = play_games(groups, fixtures, threads=1).games
        whole[turn], alone[turn] = middle - began, _clocks() - middle
        assert sum(standings.table["wins"]) == np.count_nonzero(games["result"])
        del standings
    for clock, tops, bottoms in zip(("CPU", "elapsed"), whole.T.tolist(), alone.T.tolist(), strict=True):
        print(f"  {clock} seconds for {len(fixtures):,} games alone: {spread(bottoms)}")
        print(f"    as a tournament, with its printed standings: {spread(tops)}, {ratios(tops, bottoms)} ×")
