import json

import pytest

import snowball
from snowball import checkers, othello
from snowball.app.cli.main import main
from snowball.engine.search.engine import Engine
from snowball.engine.search.scores import to_value
from snowball.errors import SettingError
from snowball.players.player import group_of
from tests.core import random_boards
from tests.engine.game.noughts import make
from tests.small import flags, small_recipe
from tests.twins import mcts as twin


@pytest.fixture(scope="module")
def noughts():
    return make("playouts")


def assert_equals_twin(boards, playouts):
    engine = Engine(group_of(snowball.load_player(f"mcts:{playouts}n", game=boards[0].game)))
    for seed, board in enumerate(boards):
        found = engine.search(board.position, seed, past=board.past)
        move, expected, made = twin.search(board, playouts, seed)
        assert (found.code, found.nodes) == (move.code, made), repr(board)
        assert to_value(found.score) == pytest.approx(expected)


def test_it_equals_its_twin_where_much_is_proven(noughts):
    assert_equals_twin(random_boards(noughts, 20, 1), 200)


@pytest.mark.parametrize("game", [checkers.GAME, othello.GAME], ids=lambda game: game.name)
def test_it_equals_its_twin_in_long_games(game):
    assert_equals_twin(random_boards(game, 3, 2), 25)


def test_a_playout_is_drawn_by_the_limit_on_quiet_moves():
    board = checkers.Board("B:WK29:BK4")
    nearly_drawn = board.from_position(
        board.position, 0, (checkers.Board().position,) * (board.game.quiet_limit - 2)
    )
    assert_equals_twin([nearly_drawn], 25)
    assert snowball.load_player("mcts").analyse(nearly_drawn).score == 0


def test_more_playouts_are_stronger_on_any_threads():
    one, two = (snowball.match("mcts:200n", "mcts:10n", game="othello", games=20, threads=n) for n in (1, 2))
    assert list(map(str, one.transcripts())) == list(map(str, two.transcripts()))
    assert one.interval[0] > 0.6


def test_its_budget_is_playouts_and_never_a_depth():
    assert str(snowball.match("mcts", "material", depth=1, games=2, max_plies=2).a) == "mcts:1000n"
    assert str(snowball.match("mcts", "material", nodes=50, games=2, max_plies=2).a) == "mcts:50n"
    assert str(snowball.match("mcts", "material", clock="10", games=2, max_plies=2).a) == "mcts:1000n"
    for spec in ("mcts:4", "mcts:1s", "mcts:4,100n", "mcts:2000000n"):
        with pytest.raises(SettingError, match="playouts"):
            snowball.load_player(spec)


@pytest.mark.parametrize(("against", "played"), [("mcts", "mcts:1000n"), ("mcts:5n", "mcts:5n")])
def test_as_a_yardstick_it_keeps_its_playouts_and_the_match_repeats(tmp_path, capsys, against, played):
    recipe = small_recipe(
        game="othello", generations=1, measure={"against": against, "nodes": 30, "final_games": 2}
    )
    assert main(["evolve", *flags(recipe), f"--out={tmp_path}"]) == 0
    command = capsys.readouterr().out.rpartition("Next: snowball ")[2].split()
    assert main([*command, "--json"]) == 0
    again = json.loads(capsys.readouterr().out)
    assert (again["b"], again["score"]) == (played, snowball.load_run(tmp_path).log["score"][-1])
