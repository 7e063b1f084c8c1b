import numpy as np
import pytest

import snowball
from snowball import kit
from snowball.checkers import GAME, Board, Spatial
from snowball.checkers.material import PieceCount
from snowball.engine.arena.batches import play_games, schedule, with_both_colours
from snowball.engine.evaluators.dense import Dense
from snowball.engine.evaluators.linear import PieceSquare, Random
from snowball.engine.search.noise import NOISE_SPAN, MirroredPairs
from snowball.engine.search.records import ENDINGS
from snowball.engine.search.workspace import PlayerGroup
from tests.core import assert_games_replay, random_boards, random_fixtures, random_group


@pytest.fixture(scope="module")
def groups():
    return [
        random_group(PieceCount(GAME), 3),
        random_group(PieceSquare(GAME), 2, players=2),
        random_group(Dense(GAME, [40, 10]), 2, players=2),
        random_group(Spatial(GAME), 1, players=2),
        random_group(Random(GAME), 1),
    ]


def test_games_between_mixed_players_replay_with_best_moves(groups):
    reasons = assert_games_replay(groups, [Board()] * 4 + random_boards(GAME, 12, seed=1))
    assert "win" in reasons


def test_games_end_by_repetition():
    group = random_group(PieceSquare(GAME), 2, players=4)
    assert "repetition" in assert_games_replay([group], [Board("B:WK31,K32:BK1,K2")] * 6)


def test_games_end_at_the_quiet_limit():
    group = random_group(PieceCount(GAME), 2)
    assert "quiet limit" in assert_games_replay([group], [Board("W:WK31,K32:BK1,K2")] * 6)


@pytest.mark.parametrize("max_plies", [1, 2, 15])
def test_games_end_at_the_ply_cap(groups, max_plies):
    assert assert_games_replay(groups, [Board()] * 3, max_plies) == ["ply cap"] * 3


def test_a_win_counts_on_the_last_ply_and_before_the_first(groups):
    boards = [Board("B:W14:B10"), Board("W:W14:B10"), Board("W:W29:B22,25")]
    assert assert_games_replay(groups, boards, max_plies=1) == ["win"] * 3


def test_a_finished_game_has_its_ending_and_last_position():
    boards = [Board("B:WK31,K32:BK1,K2")] * 30 + [Board()] * 30
    groups = [random_group(PieceSquare(GAME), 2, players=2), random_group(PieceCount(GAME), 2, players=2)]
    played = play_games(groups, random_fixtures(boards, 4), max_plies=GAME.quiet_limit + 5, record=True)
    for board, game, codes in zip(boards, played.games, played.move_codes(), strict=True):
        for code in codes:
            board = board.play(board.move_with_code(int(code)))
        reason = board.outcome.reason if board.outcome else "ply cap"
        assert ENDINGS[game["ending"]] == reason.replace("the final position", "rules")
        assert game[["last_own", "last_foe", "last_extra"]].item() == board.position
    assert set(played.games["ending"]) == {0, 1, 2, 3}


def test_only_a_timed_batch_reads_the_clock_and_its_games_are_the_same(groups):
    fixtures, clocks = random_fixtures([Board()] * 4, 3), ["first_nanoseconds", "second_nanoseconds"]
    plain, timed = (play_games(groups, fixtures, timed=timed).games for timed in (False, True))
    assert all(timed[clock].min() > 0 for clock in clocks)
    timed[clocks] = 0
    np.testing.assert_array_equal(timed, plain)


def test_a_side_left_with_no_move_at_the_ply_cap_has_lost(monkeypatch):
    class Heap(kit.Board):
        start = "3 0"
        parse = staticmethod(lambda fen: (kit.Position(int(fen[0]), 0, 0), int(fen[2])))
        notation = staticmethod(str)

        def fen(self):
            return f"{self.position.own} {self.turn}"

    def take_one(position, moves):
        return kit.add_move(moves, 0, kit.Position(position.own - 1, 0, 0), 1, True) if position.own else 0

    def status(position):
        return kit.QUIET

    def inputs(position):
        return position.own & 1, 0

    monkeypatch.setitem(kit.Game.defined, "heap", None)
    game = kit.Game("heap", board=Heap, generate=take_one, status=status, inputs=inputs, material=[0.0])
    result = snowball.match("random", "random", game=game, book=["3 0"], max_plies=3)
    assert (result.pairs.tolist(), result.endings["rules"]) == ([[1, 0]], 2)


@pytest.mark.parametrize("threads", [1, 2])
def test_threads_and_order_change_nothing(groups, threads):
    groups = [*groups, random_group(Dense(GAME), 5)]
    fixtures = random_fixtures(random_boards(GAME, 60, seed=2), sum(map(len, groups)))
    expected = play_games(groups, fixtures, threads=1, record=True)
    assert 0 < expected.games["evaluations"].sum() < expected.games["nodes"].sum()
    everything = np.arange(len(fixtures))
    for order in (everything, everything[::-1], np.random.default_rng(0).permutation(everything), [7]):
        played = play_games(groups, fixtures[order], threads=threads, record=True)
        np.testing.assert_array_equal(played.games, expected.games[order])
        np.testing.assert_equal(played.move_codes(), [expected.move_codes()[index] for index in order])


def test_both_colours_swap_the_players_and_vary_the_game():
    pair = with_both_colours(schedule(0, 1, np.array([Board().position]), 5))
    assert pair[["first", "second"]].tolist() == [(0, 1), (1, 0)]
    played = play_games([random_group(PieceCount(GAME), 2, players=2)], pair, threads=1, record=True)
    assert len({tuple(codes) for codes in played.move_codes()}) == 2


def test_no_fixtures_give_no_games(groups):
    assert len(play_games(groups, random_fixtures([Board()], 1)[:0]).games) == 0


@pytest.mark.parametrize("evaluator", [PieceSquare(GAME), Dense(GAME), Spatial(GAME)], ids=str)
def test_mirrored_pairs_play_as_their_matrix(evaluator):
    sigma = np.random.default_rng(3).uniform(0.01, 0.1, evaluator.size).astype(np.float32)
    mean = random_group(evaluator, 2).weights[0]
    pairs = MirroredPairs(mean, sigma, seed=3, offsets=np.array([0, 1, 12_345, NOISE_SPAN]))
    matrix = np.asarray(pairs)
    np.testing.assert_allclose(matrix[::2] + matrix[1::2], np.tile(2 * mean, (4, 1)), atol=1e-6)
    assert len(np.unique(matrix, axis=0)) == 8

    fixtures = random_fixtures([Board()] * 24, len(pairs))
    described, stored = (
        play_games([PlayerGroup(evaluator, weights, 2)], fixtures, threads=1, record=True)
        for weights in (pairs, matrix)
    )
    np.testing.assert_array_equal(described.games, stored.games)
    np.testing.assert_array_equal(described.steps, stored.steps)
