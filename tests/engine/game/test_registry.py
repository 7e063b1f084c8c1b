"""A built-in name is refused to a user's game or evaluator, and what was saved under one still opens.

Release 5674165 wrote the players in `saved`, for a function and for games of noughts that had those names.
"""

import pickle
from pathlib import Path
from unittest import mock

import pytest

import snowball
from snowball import checkers, kit, othello
from snowball.checkers.measures import men
from snowball.engine.cluster.parcels import pack, unpack
from snowball.engine.evaluators.catalogue import built_in_games, find_game
from snowball.errors import ClusterError, FileError, SettingError
from snowball.support.files.formats import PLAYER
from tests.engine.game.noughts import make
from tests.small import evolve, small_recipe

SAVED = Path(__file__).with_name("saved")


@pytest.fixture(autouse=True)
def forget_the_names():
    with mock.patch.dict(kit.Game.defined), mock.patch.dict(checkers.GAME.evaluators):
        yield


def graph(position, weights):
    return weights[0] * kit.popcount(men(position))


@pytest.mark.parametrize("name", ["checkers", "othello", "morris", "morris-nine"])
def test_a_built_in_games_name_is_refused(name):
    with pytest.raises(SettingError, match=f"^{name} is a built-in game: rename yours.*formerly='{name}'"):
        make(name)
    assert find_game(name).is_built_in


def test_a_name_that_only_looks_built_in_is_free():
    assert make("morris-6") is find_game("morris-6")


@pytest.mark.parametrize("name", ["othello", "morris-nine"])
def test_a_renamed_game_opens_what_it_saved(name, tmp_path):
    game = make("mine", formerly=name)
    player = snowball.load_player(SAVED / f"{name}.npz")
    assert player.game is game and player.evaluate(game.board().play("4")) == 9 + 4
    player.save(tmp_path / "again.npz")
    assert PLAYER.read_arrays(tmp_path / "again.npz")[0]["game"] == "mine"


def test_a_former_name_leaves_the_built_in_game_itself_alone():
    make("mine", formerly="othello")
    assert pickle.loads(pickle.dumps(othello.GAME)) is othello.GAME
    assert othello.GAME in built_in_games()


def test_a_renamed_evaluator_opens_what_it_saved_beside_the_built_in_one(tmp_path):
    built_in = snowball.Recipe(evaluator="graph", strategy="gp").evaluator
    snowball.Player(built_in, built_in.initial_weights(None)).save(tmp_path / "ours.npz")
    with pytest.raises(SettingError, match=r"evaluator called graph: rename yours.*formerly='graph'"):
        kit.evaluator(graph, weights=1)
    with pytest.raises(FileError, match="not the built-in graph, but your own"):
        snowball.load_player(SAVED / "graph.npz")

    mine = kit.evaluator(graph, weights=1, name="mine", formerly="graph")
    player = snowball.load_player(SAVED / "graph.npz")
    assert player.evaluator is mine and player.evaluate(checkers.Board()) == 3 * 12
    assert snowball.load_player(tmp_path / "ours.npz").evaluator.description() == built_in.description()


def test_a_run_resumes_after_its_game_and_evaluator_are_renamed(tmp_path):
    def centre(position, weights):
        return weights[0] * (position.foe >> 4 & 1)

    kit.evaluator(centre, game=make("before"), weights=1)
    evolve(small_recipe(game="before", evaluator="centre", generations=1), tmp_path)
    renamed = kit.evaluator(
        centre, game=make("after", formerly="before"), weights=1, name="mid", formerly="centre"
    )
    assert snowball.evolve(resume=tmp_path, generations=2).best(2).evaluator is renamed
    assert (
        snowball.evolve(
            small_recipe(game="after", evaluator=renamed), resume=tmp_path, generations=3
        ).generations
        == 3
    )


def test_a_game_names_its_default_player():
    assert (checkers.GAME.default_player, make().default_player) == ("champion", "material")
    assert make(default_player="random").default_player == "random"


def test_a_worker_without_the_game_says_how_to_give_it():
    parcel = pack(snowball.load_player("material", game=make("unsent")).evaluator)
    del kit.Game.defined["unsent"]
    with pytest.raises(ClusterError, match=r"the game unsent is unknown.*--preload"):
        unpack(parcel)
