"""What the library returns can be pickled and copied, and it takes NumPy's numbers."""

import copy
import pickle

import numpy as np
import pytest

import morris
import snowball
from snowball import checkers, errors
from snowball.engine.game.interface import Game
from snowball.engine.game.perft import perft
from snowball.players.specs import OtherGame
from snowball.support.importing import import_module
from tests.engine.compiled.test_cache import run
from tests.engine.game.noughts import make

COPIERS = pytest.mark.parametrize(
    "copied", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))], ids=["deepcopy", "pickle"]
)
OWN = """
from snowball import kit
from tests.engine.game.noughts import make

GAME = make("travelling")

@kit.evaluator(game=GAME, weights=[2.0])
def centre(position, weights):
    return weights[0] * (position.foe >> 4 & 1)
"""
SCRIPT = """
import pickle, snowball

def half(number):
    return number / 2

@snowball.kit.evaluator
def homeless(position):
    return half(5)

pickle.dump([(snowball.Player(homeless), snowball.checkers.Board())], open("sent", "wb"))
"""
EVALUATE = "import pickle; print([p.evaluate(board) for p, board in pickle.load(open('sent', 'rb'))])"


def used_players():
    for game, own in ((checkers.GAME, "spatial"), (morris.GAME, "features")):
        for kind in ("piece-square", "dense", "nnue", "n-tuple", own):
            evaluator = snowball.Recipe(game=game, evaluator=kind).evaluator
            player = snowball.Player(evaluator, np.random.default_rng(0).normal(0, 0.1, evaluator.size), 2)
            player.choose(game.board())
            yield player


@COPIERS
def test_a_copied_player_plays_the_same(copied):
    for player in used_players():
        twin, board = copied(player), player.game.board()
        assert twin.game is player.game and not twin.weights.flags.writeable
        assert (repr(twin), twin.analyse(board).score) == (repr(player), player.analyse(board).score)


@COPIERS
def test_results_are_copied_whole(copied, small_run):
    played = snowball.match("material", "random", games=2, depth=1)
    board = checkers.Board("B:WK32:BK1").play("1-5")
    transcript = next(iter(checkers.parse_pdn("1. 11-15 24-20 *")))
    program = morris.run_program("ABOpening", "x" * 18, 2)
    for thing in (board, transcript, program, snowball.load_player("champion").analyse(board)):
        assert copied(thing) == thing
    assert copied(board).past == board.past != ()
    assert copied(played).to_dict() == played.to_dict()
    recipe = snowball.Recipe(game="morris", evaluator="features")
    assert copied(recipe).evaluator is recipe.evaluator and copied(recipe).to_dict() == recipe.to_dict()
    population = small_run.population()
    assert np.array_equal(copied(population).weights, population.weights)
    assert np.array_equal(copied(small_run).best().weights, small_run.best().weights)


@COPIERS
def test_errors_keep_their_words(copied):
    for error in (
        OtherGame("a plays b", "b"),
        *(kind("why") for kind in errors.SnowballError.__subclasses__()),
    ):
        assert (type(copied(error)), str(copied(error))) == (type(error), str(error))


def test_players_reach_a_fresh_process(tmp_path, monkeypatch):
    monkeypatch.setitem(Game.defined, "travelling", None)
    (tmp_path / "travelling.py").write_text(OWN)
    own = import_module(str(tmp_path / "travelling.py"))
    sent = [(player, player.game.board()) for player in used_players()]
    sent.append((snowball.load_player(own.centre), own.GAME.board().play("4")))
    values = [player.evaluate(board) for player, board in sent]
    (tmp_path / "sent").write_bytes(pickle.dumps(sent))
    assert values[-1] == 2 and run(EVALUATE, tmp_path)[0] == str(values)


def test_a_scripts_evaluator_takes_its_code_along(tmp_path):
    run(SCRIPT, tmp_path)
    assert run(EVALUATE, tmp_path)[0] == "[2.5]"


def test_a_replaced_game_does_not_come_back_as_its_successor(monkeypatch):
    monkeypatch.setitem(Game.defined, "noughts", None)
    old, new = make(), make()
    assert pickle.loads(pickle.dumps(new)) is new
    with pytest.raises(errors.SettingError, match="a later game has taken its name"):
        pickle.dumps(old)


@pytest.mark.parametrize("number", [np.int8, np.uint8, np.int32, np.uint64])
def test_numpy_numbers_are_numbers(number):
    player, board = snowball.load_player("material", number(2), seconds=np.float32(60)), checkers.Board()
    assert player.choose(board, seed=number(3)) == player.choose(board, seed=3)
    assert perft(board, number(3)) == 302
    assert morris.run_program("ABOpening", "x" * 18, number(1)).evaluated == 18
