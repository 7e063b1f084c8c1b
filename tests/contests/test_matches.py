import numpy as np
import pytest

import snowball
from snowball.checkers import GAME, Board
from snowball.contests import statistics
from snowball.contests.books import choose_openings
from snowball.engine.arena.openings import after_forced_moves, positions_after, random_openings
from snowball.errors import FileError, PositionError, SettingError
from tests.small import assert_made_by


def plain_positions(plies):
    boards = {Board()}
    for _ in range(plies):
        boards = {board.play(move) for board in boards for move in board.legal_moves}
    return {board.position for board in boards}


def as_set(rows):
    return set(map(tuple, rows.tolist()))


def test_openings_are_the_distinct_positions_and_deepen_when_they_run_out():
    assert as_set(positions_after(GAME, 4)) == plain_positions(4)
    openings = choose_openings(GAME, 216, 0)
    assert (as_set(openings.positions), openings.plies) == (plain_positions(3), 3)
    openings = choose_openings(GAME, 217, 0)
    assert (len(as_set(openings.positions)), openings.plies) == (217, 4)


def forced_on(position):
    board = Board.from_position(position, 0)
    while len(board.legal_moves) == 1:
        board = board.play(board.legal_moves[0])
    return board.position


def test_openings_that_transpose_after_forced_captures_count_once():
    every = positions_after(GAME, 4)
    assert list(map(tuple, after_forced_moves(GAME, every).tolist())) == list(map(forced_on, every))
    openings = choose_openings(GAME, 794, 0)
    assert (len(every), len(set(map(forced_on, openings.positions))), openings.plies) == (805, 794, 4)
    assert choose_openings(GAME, 795, 0).plies == 5
    before = Board().play("11-15").play("22-18")
    book = choose_openings(GAME, None, 0, [before, before.play("15x22")])
    assert (len(book), book.notes) == (1, ("1 of 2 in the book are repeats, and left out",))


def test_random_openings_reach_every_position_and_no_other():
    assert as_set(random_openings(GAME, 2000, 2, np.random.default_rng(0))) == plain_positions(2)


def test_figures_are_for_the_first_player():
    result = snowball.match("material:4", "material:2")
    assert result.games == result.wins + result.draws + result.losses == 432
    assert result.score == pytest.approx((result.wins + result.draws / 2) / 432)
    assert 0.6 < result.interval[0] < result.score < result.interval[1]
    assert snowball.match("random", "material", depth=2).score < 0.1


def test_a_match_repeats_on_any_number_of_threads():
    one, two, other = (
        snowball.match("material:1", "material:2", games=60, seed=seed, threads=threads).pairs.tolist()
        for seed, threads in ((1, 1), (1, 2), (2, 2))
    )
    assert one == two != other


@pytest.mark.parametrize("chances", [[0.1, 0.2, 0.4, 0.2, 0.1], [0.01, 0.04, 0.2, 0.35, 0.4]])
def test_the_score_interval_covers_the_truth(chances):
    scores, rng = np.linspace(0, 1, 5), np.random.default_rng(0)
    intervals = [statistics.score_interval(rng.choice(scores, 100, p=chances)) for _ in range(3000)]
    assert 0.935 < np.mean([low <= scores @ chances <= high for low, high in intervals]) < 0.97


def test_sweeps_and_runs_of_draws_stay_uncertain_and_finite():
    assert statistics.score_interval(np.ones(10)) == pytest.approx((10 / (10 + 1.96**2), 1), abs=1e-4)
    assert statistics.score_interval(np.full(10, 0.5))[0] < 0.45
    assert statistics.elo(0.75, 100) == pytest.approx(190.85, abs=0.01)
    assert statistics.elo(1, 100) == pytest.approx(-statistics.elo(0, 100)) == pytest.approx(1040.4, abs=0.1)


def test_every_way_to_name_a_player(small_run, tmp_path):
    small_run.best(2).save(tmp_path / "mine.npz")
    second = small_run.best(2).weights.tolist()
    assert snowball.load_player(f"{small_run.path}@2").weights.tolist() == second
    assert snowball.load_player(tmp_path / "mine.npz").weights.tolist() == second
    assert snowball.load_player(small_run.path).weights.tolist() == small_run.best(4).weights.tolist()
    specs = [("material", None), ("material", 2), ("material:6", 2), (f"{small_run.path}@2:3", None)]
    assert [snowball.load_player(spec, depth=depth).depth for spec, depth in specs] == [4, 2, 6, 3]


@pytest.mark.parametrize(
    ("spec", "error", "message"),
    [
        ("materail", SettingError, "did you mean 'material'"),
        ("material:0", SettingError, "depth must be"),
        ("dense", SettingError, "needs weights"),
        ("no/such/run", FileError, "there is no"),
        (3, SettingError, "a player is"),
    ],
)
def test_bad_players_are_named(spec, error, message):
    with pytest.raises(error, match=message):
        snowball.load_player(spec)


def test_a_player_chooses_the_shot():
    player = snowball.load_player("material", depth=2)
    assert str(player.choose(Board("B:W6,15,24,K30:B1,K26"))) == "1x10x19x28"
    assert player.evaluate(Board("W:WK3,18:B9")) == 1.5
    with pytest.raises(PositionError, match="no legal move"):
        player.choose(Board("W:W29:B22,25"))


@pytest.mark.parametrize(
    ("game", "recipe", "rival"),
    [
        ("checkers", "checkers-champion", "quick"),
        ("morris", "morris-champion", "morris"),
        ("othello", "othello-champion", "othello-league"),
    ],
)
def test_each_champion_comes_from_its_published_run_and_is_the_default(request, game, recipe, rival):
    published = request.config.rootpath / "generations" / "published"
    run, champion = snowball.load_run(published / recipe), snowball.load_player("champion", game=game)
    assert_made_by(
        run,
        request.config.rootpath / f"experiments/any_game/released/{recipe}.toml"
        if game == "morris"
        else recipe,
    )
    if game == "othello":  # it went on learning
        assert 0.8 < np.corrcoef(champion.weights, run.best().weights)[0, 1] < 1
    else:
        assert champion.weights.tobytes() == run.best().weights.tobytes()
        assert (
            run.best().search
            != snowball.load_run(published / f"{game}-search").best().search
            == champion.search
        )
    assert snowball.match(champion, published / rival, depth=3, games=400).interval[0] > 0.5
    board = champion.game.board()
    assert snowball.analyse(board, depth=2).score == champion.with_depth(2).analyse(board).score
