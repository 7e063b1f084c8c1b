"""The game on the page `docs/tutorials/3-your-own-game.md`, saved as its reader would save it."""

import itertools
import json
import random
import shlex

import pytest

import snowball
from snowball.app.cli.main import main
from snowball.engine.game.interface import Game
from snowball.engine.game.perft import perft
from snowball.errors import KernelError
from tests.core import assert_games_replay, assert_search_is_minimax, random_boards, random_game, random_group
from tests.engine.game import test_game_suite as suite
from tests.project.test_docs import ROOT, blocks

PAGE = ROOT / "docs/tutorials/3-your-own-game.md"
SOURCE = blocks(PAGE, "python")[0]


@pytest.fixture
def file(connect_four_file):
    return connect_four_file


@pytest.fixture
def game(connect_four):
    return connect_four


@pytest.mark.parametrize("part", ["generate", "status", "inputs"])
def test_rules_that_do_not_compile_give_one_line(game, part, monkeypatch):
    def misspelt(position):
        return position.mine

    monkeypatch.setitem(Game.defined, "broken", None)
    rules = {"generate": lambda position, moves: position.mine, "status": misspelt, "inputs": misspelt}
    broken = Game("broken", board=type("Board", (game.board,), {}), material=[0], **rules)
    with pytest.raises(KernelError, match=rf"^broken's {part} does not compile: .*'mine'.*position.mine.*$"):
        getattr(broken, part).compile()


def test_it_passes_what_every_game_must(game):
    suite.test_it_passes_the_public_check(game)
    suite.test_fen_round_trips(game)
    suite.test_bad_positions_and_moves_are_refused(game, "nonsense")
    suite.test_moves_are_told_apart_by_their_notation(game)
    suite.test_networks_equal_their_twins(game)
    group = random_group(suite.Dense(game), 2, players=2)
    assert_search_is_minimax(group, random_boards(game, 10, seed=1))
    assert "win" in assert_games_replay([group], random_boards(game, 4, seed=2))


def test_the_rules_are_connect_fours(game):
    # No game ends before the seventh disc, and only that one can find its column full.
    assert perft(game.board(), 7) == 7**7 - 7
    lines = [
        [(column + n * across, row + n * up) for n in range(4)]
        for column, row, (across, up) in itertools.product(
            range(7), range(6), [(0, 1), (1, 0), (1, 1), (1, -1)]
        )
    ]
    rng = random.Random(0)
    for board in itertools.chain.from_iterable(random_game(game, rng) for _ in range(30)):
        at = {(c, r): mark for c, stack in enumerate(board.fen().split("/")) for r, mark in enumerate(stack)}
        winners = {m.upper() for m in "xo" for line in lines if all(at.get(place) == m for place in line)}
        assert winners == ({board.outcome.winner} - {None} if board.outcome else set())


def test_the_pages_commands_evolve_a_stronger_player(game, file, monkeypatch, capsys):
    monkeypatch.chdir(file.parent)
    reports = []
    for line in blocks(PAGE, "sh")[0].splitlines():
        assert (
            main([*shlex.split(line)[1:], "--json", "--games", "10000" if " evolve " in line else "20"]) == 0
        )
        reports.append(json.loads(capsys.readouterr().out))
    assert snowball.match("four", "four@0", depth=2).interval[0] > 0.5
    assert reports[1]["game"] == "connect4"
