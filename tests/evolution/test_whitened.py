import numpy as np
import pytest

import snowball
from snowball import checkers, othello
from snowball.engine.arena.openings import one_ply_on, random_openings
from snowball.engine.cluster.executor import Executor
from snowball.engine.evaluators.ntuple.network import NTuple
from snowball.errors import SettingError
from snowball.evolution.self_play import played_openings
from snowball.evolution.strategies.base import Context
from snowball.evolution.strategies.mirrored import Whitened, contrasts
from snowball.players.genomes import Weights
from snowball.players.player import group_of

NETWORK = NTuple(othello.GAME, "4+2x2", symmetric=True, material=False)
SHORT = snowball.Recipe(base="othello", strategy={"pairs": 64}, measure={"games": 2, "final_games": 2})


@pytest.mark.parametrize("network", [NETWORK, NTuple(checkers.GAME, "* 1 6 10", antisymmetric=True)], ids=str)
def test_contrasts_equal_a_plain_count(network):
    these, those = (random_openings(network.game, 20, 12, np.random.default_rng(seed)) for seed in (1, 2))
    expected = np.zeros(network.size)
    for a, b in zip(network.entries(these), network.entries(those), strict=True):
        reads = np.zeros(network.size)
        for one, other, sign in zip(a, b, network.signs, strict=True):
            reads[one] += sign
            reads[other] -= sign
        expected += reads**2
    assert contrasts(network, these, those).tolist() == expected.tolist()


def test_rare_entries_get_the_large_steps_and_the_mean_follows_the_winners():
    strategy = Whitened(pairs=64, sigma=0.5, rate=0.25)
    strategy.start(Context(Weights(NETWORK), 1, generation=1))
    candidates, counts = np.asarray(strategy.ask()), strategy._counts()
    np.testing.assert_allclose(
        strategy.scales**2 * (counts + 0.1 * counts.mean()),
        np.median(strategy.scales**2 * (counts + 0.1 * counts.mean())),
        rtol=1e-5,
    )
    assert counts @ strategy.scales**2 == pytest.approx(counts.sum())
    assert strategy.scales.max() > 10 * strategy.scales.min()
    assert (candidates / strategy.scales).std() == pytest.approx(0.5, rel=0.02)
    strategy.tell(np.eye(128)[3])
    np.testing.assert_allclose(strategy.best, candidates[3] * 0.25 / 0.5, atol=1e-6)


def test_a_run_learns_and_resumes_between_two_counts_to_the_same_weights(tmp_path):
    whole = snowball.evolve(SHORT, generations=40, out=tmp_path / "whole", threads=2, progress=False)
    snowball.evolve(SHORT, generations=34, out=tmp_path / "parts", threads=1, progress=False)
    parts = snowball.evolve(resume=tmp_path / "parts", generations=40, progress=False)
    assert parts.best().weights.tobytes() == whole.best().weights.tobytes()
    assert whole.log["games"][-1] == 2 * 64 + 64 // 8
    assert snowball.match(whole, "random", depth=1, games=400).interval[0] > 0.55


def test_other_evaluators_are_refused():
    with pytest.raises(SettingError, match="n-tuple"):
        snowball.Recipe(strategy="whitened", evaluator="dense")


def test_played_openings_have_the_lengths_asked_for_and_follow_the_player():
    def openings(plies, random_plies):
        player = group_of(snowball.load_player("swh", 1, "othello"))
        return played_openings(Executor(1), player, 400, plies, random_plies, np.random.default_rng(0))[0]

    def plies(rows):
        return {sum(othello.GAME.board.from_position(row, row[2]).discs) - 4 for row in rows}

    assert plies(openings((3, 9), 3)) == set(range(3, 10))
    assert plies(openings(2, 2)) == {2}
    assert plies(openings((0, 9), 6)) == set(range(10))
    # Games that end before the opening would still give a position with a move.
    assert all(othello.GAME.board.from_position(row, row[2]).legal_moves for row in openings(100, 4))
    swh = snowball.load_player("swh", 1, "othello")
    children = one_ply_on(othello.GAME, np.array([othello.Board().position]))
    boards = [othello.GAME.board.from_position(row, 1) for row in children]
    chosen = {board.play(swh.choose(board, seed)).position for board in boards for seed in range(20)}
    assert len(chosen) < 12
    assert 0.85 < np.mean([tuple(row) in chosen for row in openings(2, 1)]) < 1


def test_all_brings_back_wholly_random_openings():
    assert (
        SHORT.replace({"search.random_plies": "all", "search.opening_plies": 4}).search.random_plies is None
    )


def test_the_fitness_stays_between_the_two_strategies_of_pairs():
    plain = SHORT.replace(strategy="mirrored")
    assert plain.fitness == SHORT.fitness == plain.replace(strategy="whitened").fitness


def test_the_margin_alone_is_a_fitness():
    assert SHORT.replace({"fitness.win": 0, "fitness.loss": 0}).fitness.margin == 1
    with pytest.raises(SettingError, match="nothing is scored"):
        SHORT.replace({"fitness.win": 0, "fitness.loss": 0, "fitness.margin": 0})
