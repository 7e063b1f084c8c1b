import pickle
import shutil

import numpy as np
import pytest

import snowball
from snowball.app.cli.main import main
from snowball.checkers import Board
from snowball.engine.search.settings import DEFAULTS, GENES
from snowball.errors import FileError, SettingError
from snowball.players.runs.run import search_changes
from snowball.support.files.formats import PLAYER
from tests.paths import DATA
from tests.small import STRATEGIES, evolve, flags

SMALL = snowball.Recipe(
    base="search",
    generations=4,
    population_every=2,
    strategy={"pairs": 4},
    search={"nodes": 100, "max_plies": 120},
    measure={"nodes": 100, "games": 2, "final_games": 4},
)
MATERIAL = snowball.load_player("material")


def settings(run):
    return [run.best(generation).search for generation in run.saved_generations]


def test_a_player_keeps_its_settings(tmp_path):
    player = snowball.load_player("champion").with_search(None).with_search({"futility": 0.125})
    player.save(tmp_path / "player.npz")
    copies = [
        player.with_depth(2),
        player.with_name("x"),
        player.with_layers({}),
        player.with_search({}),
        pickle.loads(pickle.dumps(player)),
    ]
    for copy in [*copies, snowball.load_player(tmp_path / "player.npz")]:
        assert copy.search == DEFAULTS | {"futility": 0.125}
    assert player.with_search(None).search == DEFAULTS


def test_a_released_player_file_gets_the_defaults():
    assert snowball.load_player(DATA / "formats-1/best/000002.npz").search == DEFAULTS


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"futilty": 1}, "did you mean"),
        ({"fade": 2}, "from 0 to 1"),
        ({"fade": np.nan}, "fade must"),
        ([1], "a dict"),
    ],
)
def test_bad_settings_are_refused_in_python_and_in_a_file(tmp_path, given, reason):
    with pytest.raises(SettingError, match=reason):
        MATERIAL.with_search(given)
    about = {"game": "checkers", "evaluator": {"kind": "material"}, "search": given}
    PLAYER.write_arrays(tmp_path / "player.npz", about, {"weights": MATERIAL.weights})
    with pytest.raises(FileError, match=reason):
        snowball.load_player(tmp_path / "player.npz")


@pytest.mark.parametrize("game", ["checkers", "morris", "othello"])
def test_a_run_changes_the_champions_settings_and_not_its_weights(tmp_path, game):
    run, champion = evolve(SMALL.replace(game=game), tmp_path), snowball.load_player("champion", game=game)
    assert run.best(0).search == champion.search != run.best().search
    assert np.array_equal(run.best().weights, champion.weights)


@pytest.mark.parametrize("kind", sorted(STRATEGIES.keys() - {"lifetime", "mirrored"}))
def test_other_strategies_evolve_settings_too(tmp_path, kind):
    later_is_fitter = {"kind": "hall-of-fame", "function": lambda games: np.arange(games.size)}
    recipe = SMALL.replace(strategy=STRATEGIES[kind], fitness=later_is_fitter, generations=1)
    run = evolve(recipe, tmp_path, start_from="material")
    population = run.population()
    players = [run.best(0), run.best(1), *map(population.player, range(len(population)))]
    start, best, *others = (
        np.array([each.search[name] / GENES[name].step for name in GENES]) for each in players
    )
    likeness = (others - start) @ (best - start)
    assert likeness[4:].mean() > likeness[:4].mean() and likeness[-1] > max(likeness[0], 0)
    assert {player.evaluator.kind for player in players} == {"material"}


def test_evolution_mends_a_ruinous_setting(tmp_path):
    plain = snowball.load_player("champion").with_search(None)
    reckless = plain.with_search({"futility": 0, "futility_per_ply": 0})
    changes = {"strategy.pairs": 64, "search.nodes": 500, "search.max_plies": 80, "fitness.margin": 0.3}
    evolved = evolve(SMALL.replace(changes), tmp_path, start_from=reckless).best().search
    assert evolved["futility"] + evolved["futility_per_ply"] > 0.3


def test_changes_are_told_from_generation_0_or_not_at_all(tmp_path):
    run = evolve(SMALL, tmp_path, start_from="material")
    assert search_changes(run)["fade"] == [DEFAULTS["fade"], run.best().search["fade"]]
    (run.path / "best" / "000000.npz").unlink()
    assert search_changes(run) == {}


def test_a_run_repeats_on_any_threads_and_resumes(tmp_path):
    whole = evolve(SMALL, tmp_path / "whole", start_from="material", threads=2)
    half = evolve(SMALL, tmp_path / "half", start_from="material", threads=1, generations=2)
    assert settings(snowball.evolve(resume=half, generations=4, progress=False)) == settings(whole)


def test_its_population_holds_whole_players(tmp_path):
    run = evolve(SMALL, tmp_path / "run", start_from="material")
    population = run.population()
    players = [population.player(index) for index in range(len(population))]
    assert players[0].search != players[1].search
    assert players[0].with_budget(nodes=50).choose(Board()) in Board().legal_moves
    scores = [snowball.evaluate(each, nodes=100, rounds=1, seed=1) for each in (population, players)]
    assert np.array_equal(*scores)
    with pytest.raises(SettingError, match="give nodes"):
        snowball.evaluate(population, depth=2)
    assert evolve(SMALL, tmp_path / "next", start_from=population).best(0).search == run.best().search


def test_the_stored_sample_opens_and_resumes(tmp_path):
    run = snowball.load_run(shutil.copytree(DATA / "search-settings", tmp_path / "run"))
    assert run.best().search["futility"] == 0.7309
    assert run.population().player(0).evaluator.kind == "material"
    assert snowball.evolve(resume=run, generations=3, progress=False).generations == 3


def test_it_is_measured_and_reported_at_its_nodes(tmp_path, capsys):
    main(["evolve", "search", *flags(SMALL), "--from", "material", "--out", str(tmp_path)])
    printed = capsys.readouterr().out
    assert "against start at 100 nodes" in printed
    assert f"snowball match {tmp_path} {tmp_path}/inputs/yardstick.npz --games 4" in printed
    run = snowball.load_run(tmp_path)
    futility = run.best().search["futility"]
    assert ["futility", "0.5", f"{futility:.3g}"] in [line.split() for line in printed.splitlines()]
    assert run.log["futility"][-1] == futility
    page = snowball.plots.report(run, tmp_path / "page.html", games=2).read_text(encoding="utf-8")
    assert f"0.5 → {futility:.3g}" in page
    again = snowball.match(tmp_path, f"{tmp_path}@0", nodes=100, games=4)
    assert again.score == snowball.load_run(tmp_path).log["score"][-1]
    assert snowball.crosstable(tmp_path, games=2, points=2).nodes == 100


@pytest.mark.parametrize(
    ("changes", "start", "reason"),
    [
        ({"search.nodes": 0}, None, "give search.nodes"),
        ({"measure.nodes": None}, None, "give measure.nodes"),
        ({"strategy": "lifetime"}, None, "no gradient"),
        ({"evaluator.hidden": [4]}, None, "hidden"),
        ({}, "random", "does not search"),
        ({}, DATA / "formats-1/populations/000002.npz", "does not fit"),
    ],
)
def test_what_cannot_work_is_refused(tmp_path, changes, start, reason):
    with pytest.raises(SettingError, match=reason):
        evolve(SMALL.replace(changes), tmp_path / "run", start_from=start)
    assert not (tmp_path / "run").exists()
