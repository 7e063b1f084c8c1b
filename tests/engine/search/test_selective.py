import itertools

import numpy as np
import pytest

import morris
import snowball
from snowball import checkers, othello
from snowball.checkers import GAME, Board
from snowball.engine.arena.batches import play_games
from snowball.engine.evaluators.linear import PieceSquare
from snowball.engine.search.budget import Budget
from snowball.engine.search.clocks import Clock, Hurry
from snowball.engine.search.engine import Engine
from snowball.engine.search.settings import GENES
from snowball.players.player import group_of
from tests.core import move_with_code, random_boards, random_fixtures, random_group, twin_value
from tests.twins.search import best_moves

PLENTY = 10**9
# What is left changes the order of the search and its windows, and so never its value.
UNSELECTIVE = {"futility": 1000, "reduction": -1000, "single_extension": 0, "fade": 0}
MIDDLE_GAME = Board("W:W18,21,23,24,26,27,29,30,32:B1,2,5,6,7,9,11,12,16")


def table_player(game):
    return snowball.Player(PieceSquare(game), random_group(PieceSquare(game), 1).weights[0])


@pytest.mark.parametrize(
    ("game", "depth", "count"),
    [(checkers.GAME, 3, 60), (checkers.GAME, 5, 12), (othello.GAME, 4, 4), (morris.GAME, 3, 4)],
)
def test_with_no_pruning_it_is_minimax(game, depth, count):
    player = table_player(game).with_search(UNSELECTIVE | {"window": 0.01}).with_budget(depth, nodes=PLENTY)
    boards = random_boards(game, 60, seed=9)
    # Past three plies, kings could repeat a position, which minimax would not see.
    boards = [board for board in boards if depth == 3 or game is not GAME or "K" not in board.fen()][:count]
    assert len(boards) == count
    for board in boards:
        engine = Engine(group_of(player))
        searched = engine.search(board.position, 1)
        value, best = best_moves(board, searched.depth, engine.value)
        assert twin_value(searched) == value, board
        assert move_with_code(board, searched.code) in best


def test_each_setting_changes_the_search():
    def games(settings):
        group = group_of(table_player(GAME).with_search(settings).with_budget(nodes=3000))
        played = play_games([group], random_fixtures([Board()] * 2, 1, 0), max_plies=100, record=True)
        return played.steps.tobytes()

    usual = games({})
    for name, gene in GENES.items():
        other = gene.high if gene.default < gene.high else gene.low
        assert games({name: other}) != usual, name


@pytest.mark.parametrize("end", ["low", "high"])
def test_settings_at_their_bounds_still_play_and_keep_the_budget(end):
    for name, gene in GENES.items():
        player = snowball.load_player("material:500n").with_search({name: getattr(gene, end)})
        assert player.analyse(MIDDLE_GAME).nodes == 500
        assert player.choose(Board("B:W18,27:B9,14")) == "14x23x32"


def test_the_scale_of_an_evaluator_does_not_change_its_search():
    def searched(scale):
        table = PieceSquare(GAME)
        rounded = np.round(64 * table_player(GAME).weights) / 64
        weights = scale * (rounded + GAME.material) - GAME.material
        found = snowball.Player(table, weights).with_budget(9, nodes=PLENTY).analyse(MIDDLE_GAME)
        return found.nodes, found.line, found.score / scale

    assert searched(1) == searched(64)


def test_an_engine_remembers_its_earlier_searches():
    group, board = group_of(table_player(GAME).with_budget(9, nodes=PLENTY)), Board()
    lasting, with_memory, afresh = Engine(group), 0, 0
    for _ in range(20):
        searched = lasting.search(board.position, 0)
        with_memory += searched.nodes
        afresh += Engine(group).search(board.position, 0).nodes
        board = board.play(move_with_code(board, searched.code))
    assert with_memory < 0.9 * afresh


def test_a_search_of_some_moves_does_not_mislead_the_next():
    board = Board("W:W17,22,26,30:B1,6,9,10")
    engine = Engine(group_of(snowball.load_player("material:6,1000000n").with_search(UNSELECTIVE)))
    scores = [engine.search(board.position, 0, only=index).score for index in range(len(board.legal_moves))]
    assert min(scores) < max(scores) == engine.search(board.position, 0).score


def test_a_game_does_not_depend_on_those_played_before_it():
    groups = [
        group_of(table_player(GAME).with_budget(*limits))
        for limits in [(None, None, 400), (3,), (None, None, 5000)]
    ]
    fixtures = random_fixtures(random_boards(GAME, 12, seed=3), 3, 0)
    together = play_games(groups, fixtures, max_plies=40, threads=1).games
    alone = [play_games(groups, fixtures[index : index + 1], max_plies=40).games[0] for index in range(12)]
    assert together.tolist() == [game.tolist() for game in alone]


def test_a_hurried_search_and_an_empty_clock_still_give_a_move():
    engine, hurry = Engine(group_of(snowball.load_player("material:3600s"))), Hurry()
    hurry.set()
    for limits in ({"hurry": hurry}, {"clock": Clock(0)}, {"budget": Budget(2)}):
        searched = engine.search(Board().position, 0, **limits)
        assert 1 <= searched.depth < 10
        assert move_with_code(Board(), searched.code)


@pytest.mark.parametrize("left", [0.001, 0.3, 60])
@pytest.mark.parametrize("increment", [0, 0.1, 100])
@pytest.mark.parametrize("moves_to_go", [None, 1, 40])
def test_a_move_never_takes_half_of_its_clock(left, increment, moves_to_go):
    aim, most = Clock(left, increment, moves_to_go).allot()
    assert left / 25 < aim <= most < left / 2


def test_a_search_that_ends_as_its_best_move_rises_keeps_that_moves_line():
    player = table_player(GAME).with_search({"window": 0.01})
    found = [player.with_budget(nodes=nodes).analyse(MIDDLE_GAME) for nodes in range(1000, 9000, 40)]
    steady = [
        later
        for earlier, later in itertools.pairwise(found)
        if later.move == earlier.move and len(earlier.line) > 1
    ]
    assert len(steady) > 100
    assert min(len(each.line) for each in steady) > 1


@pytest.mark.parametrize("fen", ["B:WK1,K27,K32:BK23", "B:WK2,K10,K15:BK26", "B:WK3,K15,K25:BK20"])
def test_a_search_that_is_cut_short_claims_no_false_loss(fen):
    """The nodes run out just as the first move proves to lose, before the move that holds is tried."""
    assert [
        snowball.analyse(fen, "material", **limit).plies_to_end for limit in ({"nodes": 20}, {"depth": 8})
    ] == [None, None]
