import pytest

import morris
import snowball
from experiments.games import ataxx, five, kalah
from snowball import kit, othello
from snowball.engine.game import geometry
from snowball.engine.game.perft import perft
from snowball.errors import KernelError, SettingError
from tests.engine.game import noughts


def two_words(position):
    return position.own, position.foe


def no_left_corner(position, moves):
    count = 0
    for square in range(1, 9):
        if not (position.own | position.foe) >> square & 1:
            count = kit.add_move(
                moves, count, kit.Position(position.foe, position.own | 1 << square, 0), square, True
            )
    return count


@pytest.fixture
def make(monkeypatch):
    monkeypatch.setitem(kit.Game.defined, "noughts", None)
    return lambda **parts: noughts.make(inputs=two_words, material=[0] * 128, **parts)


def test_a_grid_declares_places_symmetries_and_the_swap(make):
    game = make(**kit.grid(3, 3, symmetries="all"))
    kit.check(game, games=2)
    assert (game.places["b3"], len(game.symmetries), game.swapped[7], game.swapped[71]) == ((7, 71), 8, 71, 7)
    assert len(make(**kit.grid(3, 3, symmetries="mirror")).symmetries) == 2
    assert geometry.unused_gain(game) == ""
    assert make(**kit.grid(3, 3, flipped=True)).swapped[:3] == (70, 71, 72)


def test_a_symmetry_that_the_rules_lack_is_refused(make, tmp_path):
    game = make(generate=no_left_corner, **kit.grid(3, 3, symmetries="mirror"))
    with pytest.raises(KernelError, match="do not have all its symmetries"):
        kit.check(game, games=2)
    with pytest.raises(KernelError, match="do not have all its symmetries"):
        snowball.evolve(snowball.Recipe(game=game), generations=1, out=tmp_path / "run", progress=False)
    assert not (tmp_path / "run").exists()


def test_each_gain_that_a_game_leaves_unused_is_named(make):
    assert "kit.grid" in geometry.unused_gain(make())
    assert "swapped" in geometry.unused_gain(make(**kit.grid(3, 3) | {"swapped": ()}))
    assert "left to right" in geometry.unused_gain(make(**kit.grid(3, 3)))
    assert "diagonal" in geometry.unused_gain(make(generate=no_left_corner, **kit.grid(3, 3)))


@pytest.mark.parametrize(
    "game", [othello.GAME, morris.GAME, morris.game_on("nine")], ids=lambda game: game.name
)
def test_the_built_in_games_have_their_symmetries(game):
    tried = [images for images in game.symmetries[1:] if geometry._keeps_start(game, images)]
    assert geometry.is_even(game)
    assert tried and not any(geometry._counterexample(game, images) for images in tried)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"columns": 9, "rows": 8}, "a bit of its own"),
        ({"columns": 3, "rows": 3, "symmetries": "mirrors"}, "mirror"),
    ],
)
def test_mistakes_are_named(arguments, reason):
    with pytest.raises(SettingError, match=reason):
        kit.grid(**arguments)


@pytest.mark.release
def test_the_experiments_games_follow_their_rules():
    for module in (ataxx, five, kalah):
        kit.check(module.GAME, games=1)
    # Ataxx's counts are the ones that its engines publish.
    assert [perft(ataxx.Board(), depth) for depth in range(1, 5)] == [16, 256, 6460, 155888]
    for line, is_won in (("a1 b2 c3 d4 e5", True), ("h1 g2 f3 e4 d5", True), ("f1 g1 h1 a2 b2", False)):
        board = five.Board()
        for stone, reply in zip(line.split(), ("a8", "c8", "e8", "g8", None), strict=True):
            board = board.play(stone).play(reply) if reply else board.play(stone)
        assert bool(board.outcome) == is_won
