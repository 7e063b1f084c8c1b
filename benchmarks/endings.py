"""the default player against itself at 0.1 s a move, from 20 won starts of each king ending"""

import itertools
import random
import statistics
from collections import defaultdict

import numpy as np

import snowball
from snowball.checkers import GAME
from snowball.checkers.fen import to_position
from snowball.engine.arena.batches import play_games, schedule
from snowball.engine.game.position import Position, successors
from snowball.players.player import group_of
from snowball.players.specs import default_player

STARTS = 20


def king_positions(strong: int) -> list[Position]:
    """The side to move has this many kings, and the other has one."""
    squares = range(1, 33)
    sets = map(set, itertools.combinations(squares, strong))
    return [to_position(own, {lone}, own | {lone}, 0) for own in sets for lone in squares if lone not in own]


def plies_to_win(starts: list[Position]) -> dict[Position, int]:
    """By plain retrograde analysis of all that can follow, so that the search does not judge itself."""
    parents, open_moves, waiting = defaultdict(list), {}, list(starts)
    while waiting:
        if (position := waiting.pop()) not in open_moves:
            children = [
                Position(*child[:3])
                for child in successors(GAME.name, GAME.generate, GAME.status, position)[1]
            ]
            open_moves[position] = len(children)
            waiting += children
            for child in children:
                parents[child].append(position)
    settled = [position for position, count in open_moves.items() if not count]
    plies = dict.fromkeys(settled, 0)
    for position in settled:
        for parent in parents[position]:
            open_moves[parent] -= 1
            if parent not in plies and (plies[position] % 2 == 0 or not open_moves[parent]):
                plies[parent] = plies[position] + 1
                settled.append(parent)
    return {position: plies[position] for position in starts if plies.get(position, 0) % 2}


def main() -> None:
    player = snowball.load_player(default_player(GAME), seconds=0.1)
    for strong in (2, 3):
        won = plies_to_win(king_positions(strong))
        ranked = sorted(won, key=lambda position: (won[position], position))
        for kind, starts in (
            ("random", random.Random(1).sample(ranked, STARTS)),
            ("longest", ranked[-STARTS:]),
        ):
            games = play_games([group_of(player)], schedule(0, 0, np.array(starts), range(STARTS))).games
            perfect = statistics.mean(map(won.get, starts))
            print(
                f"  {strong} kings against 1, {kind}: {np.sum(games['result'] == 1)} of {STARTS} won, in "
                f"{games['plies'].mean():.1f} plies against a perfect {perfect:.1f}"
            )
