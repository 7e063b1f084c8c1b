import math
import random
from collections import Counter

import numpy as np
import pytest

from snowball.checkers import GAME, Board, Spatial
from snowball.checkers.material import PieceCount
from snowball.engine.evaluators import linear
from snowball.engine.evaluators.dense import Dense
from snowball.engine.search.engine import Engine, choose_once
from snowball.engine.search.scores import plies_to_end, to_value
from snowball.engine.search.workspace import PlayerGroup
from tests.core import assert_search_is_minimax, move_with_code, random_boards, random_group
from tests.twins.checkers import random_fen
from tests.twins.search import WIN, move_values

EVALUATORS = [PieceCount(GAME), linear.PieceSquare(GAME), Dense(GAME), Spatial(GAME)]


def endings(count, most, seed):
    rng = random.Random(seed)
    boards = (Board(random_fen(rng, most)) for _ in range(10 * count))
    return [board for board in boards if len(board.legal_moves) > 1][:count]


@pytest.mark.parametrize("evaluator", EVALUATORS, ids=str)
@pytest.mark.parametrize(("depth", "count"), [(1, 20), (2, 20), (3, 10), (4, 4), (5, 2)])
def test_search_equals_minimax(evaluator, depth, count):
    seed = 10 * depth + EVALUATORS.index(evaluator)
    boards = random_boards(GAME, count, seed) + endings(count, 3, seed)
    assert_search_is_minimax(random_group(evaluator, depth), boards)


@pytest.mark.parametrize("evaluator", EVALUATORS, ids=str)
@pytest.mark.parametrize(("depth", "count"), [(6, 3), (7, 2)])
def test_deep_search_equals_minimax_in_endings(evaluator, depth, count):
    boards = endings(count, 2, 10 * depth + EVALUATORS.index(evaluator))
    assert_search_is_minimax(random_group(evaluator, depth), boards)


@pytest.mark.parametrize("evaluator", EVALUATORS[::2], ids=str)
def test_entries_from_earlier_moves_change_no_value(evaluator):
    rng, line = random.Random(4), [Board("B:WK27:BK10,K14")]
    while len(line) < 12 and line[-1].legal_moves:
        line.append(line[-1].play(rng.choice(line[-1].legal_moves)))
    assert_search_is_minimax(random_group(evaluator, 4), line[:-1] + line[-2::-1])


def test_faster_wins_and_slower_losses_are_preferred():
    engine, met = Engine(random_group(PieceCount(GAME), 5)), Counter()
    for board in endings(150, 2, seed=5):
        searched = engine.search(board.position, 0)
        if (plies := plies_to_end(searched.score)) is None:
            continue
        values = move_values(board, 5, engine.value)
        best = max(values.values())
        assert values[move_with_code(board, searched.code)] == best
        assert (plies, to_value(searched.score)) == (WIN - abs(best), math.copysign(math.inf, best))
        if any(0 < best - value < 100 for value in values.values()):
            met["win" if best > 0 else "loss"] += 1
    assert met["win"] and met["loss"], "the sample must offer a choice of wins, and one of losses"


@pytest.mark.parametrize(("evaluator", "depth"), [(PieceCount, 1), (PieceCount, 3), (linear.Random, 3)])
def test_ties_are_broken_uniformly(evaluator, depth):
    board, engine = Board("B:WK29,K32:BK1,K2,K3"), Engine(random_group(evaluator(GAME), depth))
    assert len(set(move_values(board, depth, engine.value).values())) == 1
    space = engine._workspace  # `Engine.search` would start a thread for each seed
    chosen = (choose_once(space.address, *board.position, seed) for seed in range(1200))
    counts = Counter(int(space.moves[index]["move"]) >> 1 for index in chosen)
    assert set(counts) == {move.code for move in board.legal_moves}
    assert len(counts) == 6
    chi_squared = sum((count - 200) ** 2 / 200 for count in counts.values())
    assert chi_squared < 20.5  # the 99.9% point for five degrees of freedom


def test_the_seed_alone_breaks_a_tie():
    group = random_group(PieceCount(GAME), 4)
    used = Engine(group)
    for board in random_boards(GAME, 10, seed=6):
        for seed in (0, 1, -1, 2**63 - 1):
            fresh = Engine(group).search(board.position, seed)
            assert Engine(group).search(board.position, seed)[:-1] == fresh[:-1]
            assert used.search(board.position, seed)[:2] == fresh[:2]


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_evaluators_scale_is_never_mistaken_for_a_win_or_a_tie(scale):
    evaluator = linear.PieceSquare(GAME)
    weights = np.random.default_rng(7).uniform(-scale, scale, (1, evaluator.size))
    assert_search_is_minimax(PlayerGroup(evaluator, weights, 3), endings(30, 2, seed=7))
