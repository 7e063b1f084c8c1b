"""What a name stands for."""

import sys

import pytest

import snowball
from snowball.engine.search.budget import Budget
from snowball.players.specs import parse_spec


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("run", "champion", "odd@2"):
        (tmp_path / name).mkdir()
    for name in ("mine.npz", "mine.player", "mine.py", "comm.py"):
        (tmp_path / name).write_text("1 / 0")
    (tmp_path / "hub.py").write_text("def eager(board):\n    return board.legal_moves[0]\n")


@pytest.mark.parametrize(
    ("name", "kind", "path", "generation"),
    [
        ("hub:eager", "program", "eager", None),
        ("hub:./scan hub", "program", "./scan hub", None),
        ("comm:run", "program", "run", None),
        ("mine.player", "foreign", "mine.player", None),
        ("negation:mine.player", "foreign", "mine.player", None),
        ("mine:cautious", "code", "", None),
        ("hub.py:eager", "code", "", None),
        ("champion", "built-in", "", None),
        ("material", "built-in", "", None),
        ("./champion", "run", "./champion", None),
        ("run@12", "run", "run", 12),
        ("odd@2", "run", "odd@2", None),
        ("mine.npz", "file", "mine.npz", None),
        ("mine.npz@1", "unknown", "mine.npz", 1),
        ("dense", "unknown", "dense", None),
    ],
)
def test_a_name_is_known_by_its_prefix_and_suffix(name, kind, path, generation):
    for ending, budget in (("", Budget()), (":6,50n", Budget(6, nodes=50))):
        spec = parse_spec(name + ending, "checkers")
        assert (spec.kind, spec.name, spec.path, spec.generation) == (kind, name, path, generation)
        assert spec.budget == budget


def test_a_module_called_hub_is_named_by_its_file():
    result = snowball.match("hub.py:eager", "random", games=2, max_plies=2)
    del sys.modules["hub"]
    assert (str(result.a), result.forfeits) == ("eager", {})
