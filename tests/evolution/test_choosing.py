import ast
import itertools
import json
import shutil
import tomllib

import numpy as np
import pytest

import snowball
from snowball import Recipe, kit
from snowball.app.cli.main import main
from snowball.evolution.choosing import race, schedule
from snowball.evolution.choosing.survey import mutation_size, survey
from snowball.evolution.choosing.ways import ways_to_train
from snowball.players.runs.identity import flattened
from tests.engine.game import noughts
from tests.paths import ROOT
from tests.small import assert_same_run, evolve, history

BRIEFLY = {"depth": 1, "games": 2, "final_games": 4}
QUICK = Recipe(base="quick", game="morris", measure=BRIEFLY)


@pytest.fixture
def short_heats(monkeypatch):
    monkeypatch.setattr(race, "_FEWEST_TO_EVOLVE", 1)
    monkeypatch.setattr(race, "_FEWEST_TO_LEARN", 1)


def test_a_recipe_says_what_is_open_and_keeps_what_is_given():
    recipe = Recipe(strategy={"sigma": 0.1}, search={"nodes": 50})
    assert {"evaluator", "strategy.rate", "search.opening_plies"} <= recipe.open
    assert not {"strategy.sigma", "search.depth", "generations"} & recipe.open
    assert recipe.to_dict()["strategy"]["rate"] == "auto" and Recipe(**recipe.to_dict()).open == recipe.open
    assert "strategy.rate" in Recipe(base="morris").replace({"strategy.rate": "auto"}).open
    assert Recipe(base="champion").replace({"evaluator.hidden": [8, 4]}).evaluator.kind == "nnue"
    assert Recipe(base="champion", evaluator={"hidden": [8, 4]}).evaluator.kind == "nnue"
    tuples = QUICK.replace({"evaluator.patterns": "lines", "strategy.damping": 2, "search.random_plies": 12})
    assert (tuples.evaluator.kind, tuples.strategy.kind) == ("n-tuple", "whitened")
    assert Recipe(base="quick").replace({"evaluator.hidden": [8]}).evaluator.kind == "dense"


def test_the_survey_finds_where_counting_pieces_helps(connect_four):
    games = [Recipe(game=name).game for name in ("checkers", "morris", "othello", connect_four)]
    assert [bool(survey(game).lead) for game in games] == [True, True, False, False]
    assert [Recipe(game=game).measure.against for game in games] == ["material"] * 3 + ["mcts:1000n"]
    assert Recipe().replace(game=connect_four).measure.against == "mcts:1000n"


@pytest.mark.parametrize(("game", "by_nodes"), [("checkers", True), ("morris", True), ("othello", False)])
def test_a_learner_trains_by_nodes_where_a_fixed_depth_shuffles(game, by_nodes):
    (first, *_), *_ = ways_to_train(Recipe(base="champion", game=game), None)
    assert bool(first.search.nodes) == by_nodes


def test_sigma_follows_the_scale_of_the_values():
    networks = [Recipe(evaluator={"kind": "dense", "material": scale}).evaluator for scale in (1, 0.1)]
    large, small = (mutation_size(each, np.zeros(each.size)) for each in networks)
    assert large == pytest.approx(10 * small, rel=0.15)


def test_a_longer_run_gets_a_larger_network():
    short, long = (ways_to_train(Recipe(game="othello", budget={"games": n}), None) for n in (10**4, 10**7))
    assert 5 * max(way.genome.size for (way,) in short) < max(way.genome.size for (way,) in long)


def test_nothing_that_chooses_names_a_game():
    for file in (ROOT / "snowball/evolution/choosing").glob("*.py"):
        texts = [
            node.value for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.Constant)
        ]
        assert not {"checkers", "othello", "morris", "connect4"} & set(texts)


@pytest.mark.parametrize("name", ["quick", pytest.param("champion", marks=pytest.mark.release)])
def test_a_race_repeats_counts_its_games_and_leaves_a_recipe_that_repeats(name, short_heats, tmp_path):
    recipe = Recipe(base=name, game="morris", measure=BRIEFLY, budget={"games": 4000})
    run = evolve(recipe, tmp_path / "a")
    assert_same_run(run, evolve(recipe, tmp_path / "b", threads=1))
    trials = run.about["trials"]
    (network, *others), *searches = trials["heats"]
    assert network["evaluator"] == str(run.best().evaluator) != others[0]["evaluator"]
    assert network["score"] + race._HEAD_START >= others[0]["score"] and len(searches) == (name == "champion")
    for winner, loser in searches:
        assert winner["search"] == f"{run.recipe['search']['nodes']}n" != loser["search"]
    assert run.log["games"][0] == trials["cost"]["games"] + run.log["games"][1]
    assert 3600 < run.log["games"].sum() <= 4000
    assert "auto" not in flattened(run.recipe).values() and run.chosen.keys() >= recipe.open
    again = evolve(run.recipe, tmp_path / "c", generations=2)
    assert history(again) == history(run)[:3]


def test_no_choice_reads_a_clock_unless_the_length_is_in_seconds(tmp_path, monkeypatch):
    def chosen(folder, tick, **length):
        ticks = itertools.count(step=tick)
        monkeypatch.setattr("time.process_time", lambda: next(ticks))
        return evolve(QUICK, tmp_path / folder, callback=lambda event: True, **length).recipe

    assert chosen("a", 0.001, games=2000) == chosen("b", 1, games=2000)
    fast, slow = (chosen(str(tick), tick, cpu_seconds=0.2) for tick in (0.002, 0.01))
    assert fast["generations"] > slow["generations"]


def test_seconds_become_a_schedule_that_resumes_exactly(tmp_path, monkeypatch):
    def stop(event):
        if event.generation == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(race, "_MOST_OVERRUN", 1000)  # for a busy machine
    with pytest.raises(KeyboardInterrupt):
        evolve(QUICK, tmp_path / "a", cpu_seconds=0.5, callback=stop)
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    run = snowball.evolve(resume=tmp_path / "a", progress=False)
    assert_same_run(run, snowball.evolve(QUICK, resume=tmp_path / "b", cpu_seconds=0.5, progress=False))
    done = run.generations
    assert done == run.recipe["strategy"]["anneal"]
    longer = snowball.evolve(QUICK, resume=run, generations=done + 2, progress=False)
    assert (longer.generations, longer.recipe["strategy"]["anneal"]) == (done + 2, done)


def test_with_no_length_a_run_and_a_study_get_the_usual_work(tmp_path, monkeypatch):
    monkeypatch.setattr(schedule, "_SECONDS_TO_EVOLVE", 0.1)
    run = evolve(QUICK, tmp_path / "run")
    assert run.generations == run.chosen["generations"] == run.chosen["strategy.anneal"] > 2
    assert (
        snowball.evolve(Recipe(base="quick", measure=BRIEFLY), resume=run, progress=False).generations
        == run.chosen["generations"]
    )
    snowball.study(QUICK, seeds=[1], out=tmp_path / "study", progress=False)
    ((first, _),) = snowball.study(resume=tmp_path / "study", seeds=[2], progress=False).runs.values()
    assert_same_run(first, run)


@pytest.mark.parametrize(
    ("length", "games"),
    [
        ({"budget": {"games": 600}}, 600),
        ({"budget": {"games": 600}, "generations": "auto"}, 600),
        ({"budget": {"games": 30_000}, "generations": 3}, 768),
    ],
)
def test_the_shortest_limit_is_the_one_that_is_planned_for(length, games, tmp_path):
    run = evolve(QUICK.replace(length), tmp_path)
    assert 0.9 * games < run.log["games"].sum() <= games
    assert run.generations == run.chosen["strategy.anneal"] >= 3


def test_a_study_of_chosen_networks_is_extended(tmp_path):
    snowball.study(QUICK, seeds=[1], games=400, out=tmp_path, progress=False)
    (runs,) = snowball.study(resume=tmp_path, seeds=[2], games=800, progress=False).runs.values()
    assert all(700 < run.log["games"].sum() <= 800 and run.chosen["strategy.damping"] for run in runs)


def test_learning_scales_a_material_of_hundreds_even_in_a_named_network(monkeypatch):
    found = survey(QUICK.game)._replace(lead=200)
    monkeypatch.setattr("snowball.evolution.choosing.ways.survey", lambda game: found)
    for given, scale in (({}, 0.01), ({"material": 3}, 3)):
        recipe = Recipe(game="morris", strategy="lifetime", evaluator={"kind": "nnue", **given})
        assert ways_to_train(recipe, None)[0][0].evaluator.material == scale


def test_matches_fit_the_openings_that_there_are(tmp_path):
    run = evolve(Recipe(base="quick", measure={"opening_plies": 1, "depth": 1}), tmp_path, generations=1)
    assert 8 <= run.log["score_games"][-1] <= 14


def test_a_start_fixes_the_network(tmp_path):
    start = snowball.Player("features", np.ones(36), game="morris")
    run = evolve(QUICK, tmp_path, generations=1, start_from=start)
    assert run.recipe["evaluator"] == {"kind": "features"} and run.recipe["strategy"]["kind"] == "mirrored"


def test_a_study_reports_the_choices_that_differ_and_opens_again(tmp_path):
    vary = {"evaluator": ["piece-square", "features"]}
    study = snowball.study(QUICK, vary=vary, seeds=[1], cpu_seconds=0.1, out=tmp_path, progress=False)
    (note,) = (note for note in study.notes if note.startswith("strategy.sigma"))
    assert all(
        f"{runs[0].chosen['strategy.sigma']} for {label}" in note for label, runs in study.runs.items()
    )
    assert not any(note.startswith("search.depth") for note in study.notes)
    before = {label: history(runs[0]) for label, runs in study.runs.items()}
    again = snowball.study(resume=tmp_path, seeds=[2], progress=False)
    assert {label: history(runs[0]) for label, runs in again.runs.items()} == before
    assert not any("different players" in note for note in again.notes)


@pytest.mark.parametrize("name", ["quick", "champion"])
def test_a_game_that_declares_nothing_is_learnt_and_told_so(name, tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(kit.Game.defined, "noughts", None)
    noughts.make()
    assert (
        main(["evolve", name, "--game", "noughts", "--games", "5000", "--out", str(tmp_path), "--json"]) == 0
    )
    out, err = capsys.readouterr()
    assert json.loads(out)["against"] == "mcts:1000n" and "kit.grid" in err
    run = snowball.load_run(tmp_path)
    printed = tomllib.loads("\n".join(line for line in err.splitlines() if " = " in line))
    copied = Recipe(base=name, game="noughts", budget={"games": 5000}, **printed)
    assert copied.to_dict() | {"generations": run.recipe["generations"]} == run.recipe
    assert (
        snowball.match(run, run.best(0), depth=2, games=2000, opening_plies=0, random_moves=0.1).interval[0]
        > 0.5
    )
