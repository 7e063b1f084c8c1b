"""A stored player knows its budget, and its code."""

import json
import shlex
import warnings

import numpy as np
import pytest

import snowball
from snowball.app.cli.main import main
from snowball.app.web.roster import Roster
from snowball.checkers import GAME
from snowball.engine.search.budget import Budget
from snowball.errors import FileError
from snowball.players.review import analyst
from snowball.players.specs import load_contestants
from snowball.support.files.formats import PLAYER
from tests.paths import DATA
from tests.small import evolve, flags, small_recipe


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    material = snowball.load_player("material")
    material.save("bare.npz")
    material.with_depth(1).save("one.npz")
    material.with_budget(nodes=50).save("nodes.npz")


class Told:
    def set_limits(self, budget, clock):
        pass

    def choose(self, board):
        return board.legal_moves[0]


@pytest.mark.parametrize(
    ("specs", "given", "budgets"),
    [
        (["material", "bare.npz", "champion"], Budget(), "4 4 4"),
        (["material", "one.npz", "bare.npz", "champion", Told()], Budget(), "1 1 1 1 1"),
        (["nodes.npz", "one.npz", "material"], Budget(), "50n 1 50n"),
        (["one.npz:3", "material", "material:2"], Budget(), "3 1 2"),
        (["one.npz", "material", "nodes.npz:2"], Budget(5), "5 5 2"),
        (["material:6", "material", snowball.Player("material", depth=2)], Budget(), "6 4 2"),
        (
            ["nodes.npz", snowball.Player("material"), snowball.Player("material", depth=4)],
            Budget(),
            "50n 50n 4",
        ),
        (["nodes.npz", snowball.Player("material", algorithm="exact")], Budget(), "50n 4"),
    ],
)
def test_each_player_gets_the_first_budget_that_there_is(specs, given, budgets):
    assert [str(player.budget) for player in load_contestants(specs, given, None)] == budgets.split()


def test_a_clock_replaces_a_stored_budget():
    field = load_contestants(["one.npz", "material"], Budget(), None, has_clock=True)
    assert [(str(player), player.deepens) for player in field] == [("one.npz", True), ("material", True)]


def test_the_sample_has_its_budget_and_search_and_is_saved_with_them():
    sample = snowball.load_player(DATA / "player-4" / "player.npz")
    sample.save("again.npz")
    for player in (sample, snowball.load_player("again.npz")):
        assert (player.budget, player.search["fade"]) == (Budget(3, nodes=500), 0.5)
        assert player.with_depth(2).algorithm == "selective"
        np.testing.assert_array_equal(player.weights, np.arange(128) / 128)


@pytest.mark.parametrize(
    "damage", [{"budget": 3}, {"budget": {"depth": 99}}, {"budget": {"plies": 1}}, {"algorithm": []}]
)
def test_a_damaged_budget_is_the_files_fault(damage):
    about, arrays = PLAYER.read_arrays("one.npz")
    PLAYER.write_arrays("one.npz", about | damage, arrays)
    with pytest.raises(FileError, match=r"one\.npz"):
        snowball.load_player("one.npz")


def test_evolved_plays_at_its_one_ply():
    field = load_contestants(["champion", "evolved"], Budget(), "othello")
    assert [(str(each), each.algorithm) for each in field] == [
        ("champion:1", "greedy"),
        ("evolved:1", "greedy"),
    ]
    assert [analyst(name, Budget(), "othello").depth for name in ("evolved", "champion")] == [1, 10]
    assert analyst("evolved", Budget(3), "othello").depth == 3


def test_the_board_offers_each_player_at_its_own_budget(tmp_path):
    def offered(named, given, game=None):
        return {offer.name: str(offer.budget) for offer in Roster(named, given, tmp_path, game=game).offers}

    assert offered([], Budget(), "othello").items() >= {"champion": "1s", "evolved": "1"}.items()
    assert offered([], Budget(3), "othello")["evolved"] == "3"
    evolve(small_recipe(generations=1), "run")
    assert (
        offered(["nodes.npz"], Budget()).items() >= {"nodes.npz": "50n", str(tmp_path / "run"): "1"}.items()
    )


@pytest.mark.parametrize(
    "measure",
    [
        {},
        {"nodes": 30, "opening_plies": 2, "random_moves": 0.1},
        {"against": "nodes.npz"},
        {"against": "one.npz:2"},
    ],
)
def test_the_next_command_repeats_the_last_match(measure, capsys):
    changes = {f"measure.{key}": value for key, value in (measure | {"final_games": 30}).items()}
    main(["evolve", "--out", "a run", *flags(small_recipe(generations=1).replace(changes))])
    command = shlex.split(capsys.readouterr().out.partition("Next: snowball ")[2])
    snowball.load_player("random").save("nodes.npz")
    main([*command, "--json"])
    result, log = json.loads(capsys.readouterr().out), snowball.load_run("a run").log
    assert [result["score"], *result["interval"]] == pytest.approx(
        [log[name][-1] for name in ("score", "score_low", "score_high")]
    )
    assert result["a"].endswith(":30n" if "nodes" in measure else ":1")


@pytest.mark.parametrize("name", ["formats-1", "formats-3"])
def test_a_run_whose_players_have_no_budget_repeats_its_last_match(name):
    run = snowball.load_run(DATA / name)
    measure = run.recipe["measure"]
    result = snowball.match(run, measure["against"], games=measure["final_games"])
    assert (result.a.depth, result.b.depth) == (measure["depth"], measure["depth"])
    assert result.score == pytest.approx(run.log["score"][-1])


def test_a_populations_players_have_their_runs_budget(small_run):
    population = small_run.population()
    assert snowball.match(population.player(0), "material", games=2).b.depth == 1
    assert snowball.evaluate(population).tolist() == snowball.evaluate(population, depth=1).tolist()


def test_nodes_are_a_runs_budget_too():
    run = snowball.load_run(DATA / "search-settings")
    assert run.best().budget == Budget(nodes=run.recipe["measure"]["nodes"])


def test_evaluate_plays_everyone_at_a_stored_opponents_budget():
    vectors = np.random.default_rng(0).normal(size=(6, 128))
    untold, one, two = (
        snowball.evaluate(vectors, "piece-square", opponents="one.npz", depth=depth).tolist()
        for depth in (None, 1, 2)
    )
    assert untold == one != two


def test_a_player_warns_of_a_change_to_its_code(monkeypatch):
    monkeypatch.setattr(GAME, "evaluators", dict(GAME.evaluators))

    def define(bonus):
        @snowball.kit.evaluator
        def moody(position):
            return bonus

        return moody

    snowball.Player(define(1.0)).save("moody.npz")
    define(1.0)
    with warnings.catch_warnings(action="error"):
        snowball.load_player("moody.npz")
    define(2.0)
    with pytest.warns(UserWarning, match=r"the evaluator moody, .* has changed since moody\.npz was saved"):
        snowball.load_player("moody.npz")
