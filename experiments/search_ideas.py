"""An SPRT for each idea in the selective search: the default settings against the same without it."""

import argparse
import contextlib
from pathlib import Path
from unittest import mock

import numpy as np

import snowball
from snowball.checkers import GAME
from snowball.contests.statistics import describe
from snowball.engine.arena.openings import random_openings
from snowball.engine.search.budget import Budget
from snowball.engine.search.catalogue import SEARCHES
from snowball.engine.search.engine import Engine
from snowball.players.player import group_of

NODES, MOST_GAMES, ELO_BOUNDS, CLOCK = 3000, 20_000, (0, 10), "0.2+0.002"
RELEASED = Path(__file__).parents[1] / "generations/published/champion"
FLAT = dict.fromkeys(
    ["reduction_growth", "deficit_reduction", "offer_reduction", "pv_relief", "history_relief"], 0
)
WITHOUT = {
    "aspiration windows": {"window": 1000},
    "reply history and malus": {"reply_weight": 0, "history_malus": 0},
    "futility pruning": {"futility": 1000},
    "graded reductions": FLAT | {"reduction": 2},
    "extension of forced moves": {"single_extension": 0},
    "fading": {"fade": 0},
    "ageing": {"depth_preference": 1000},
    "depth preference": {"depth_preference": 0},
}
# These hardly come into play in a shallow search.
DEEPER = {"graded reductions": 20_000, "extension of forced moves": 20_000}
# What a table keeps matters once a search overfills its table, as one of several seconds does.
SMALL_TABLE_BITS = 6


class EvenlyPaced:
    """Takes the share of its clock that the search would aim for, whatever the position."""

    def __init__(self, player):
        self.group = group_of(player)

    def begin_game(self, board):
        self.engine = Engine(self.group)

    def set_limits(self, budget, clock):
        self.limits = {"budget": Budget(seconds=max(clock.allot()[0], 0.001))}

    def choose(self, board):
        if len(board.legal_moves) == 1:
            return board.legal_moves[0]
        return board.move_with_code(
            self.engine.search(board.position, 0, past=board.past, **self.limits).code
        )


class SelfPaced(EvenlyPaced):
    def set_limits(self, budget, clock):
        self.limits = {"budget": Budget(), "clock": clock}


def random_book(game, games, plies):
    """Different openings of random moves, as a game's own are too few, and the ballots are for measuring."""
    starts = np.unique(random_openings(game, games, plies, np.random.default_rng(0)), axis=0)
    np.random.default_rng(1).shuffle(starts)
    return [game.board.from_position(start.tolist(), plies % 2) for start in starts[: games // 2]]


def test(idea, player, **terms):
    if idea == "time management":
        # Both are outside players, so that both pay for Python.
        timed = player.with_budget(seconds=0.02)
        return snowball.match(SelfPaced(timed), EvenlyPaced(timed), clock=CLOCK, **terms)
    player = player.with_budget(nodes=DEEPER.get(idea, NODES))
    if idea == "a table that lasts the game":
        # Asked from outside, a player begins each search afresh.
        return snowball.match(player, lambda board: player.choose(board), **terms)
    cramped = SEARCHES["selective"]._replace(table_bits=lambda budget: SMALL_TABLE_BITS)
    small = mock.patch.dict(SEARCHES, selective=cramped)
    with small if idea in ("ageing", "depth preference") else contextlib.nullcontext():
        return snowball.match(player, player.with_search(WITHOUT[idea]), **terms)


def main():
    ideas = ["a table that lasts the game", *WITHOUT, "time management"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=ideas)
    parser.add_argument("--player", default=RELEASED, help="default: the published run's champion")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    player = snowball.load_player(options.player).with_search(None)
    book = random_book(GAME, MOST_GAMES, 6)
    for idea in options.only or ideas:
        result = test(idea, player, book=book, sprt=ELO_BOUNDS, threads=options.threads)
        print(
            f"{idea:28} {result.games:6,} games  Elo {result.elo:+4.0f}  {describe(result.sprt)}", flush=True
        )


if __name__ == "__main__":
    main()
