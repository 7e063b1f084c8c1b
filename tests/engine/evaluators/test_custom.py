import json
import re
import subprocess
import sys
from os.path import basename

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import snowball
from benchmarks import own_evaluator
from snowball import checkers
from snowball.app.cli.main import main
from snowball.checkers.measures import men, piece_at
from snowball.errors import FileError, KernelError, SettingError
from snowball.kit import evaluator, inline, popcount
from tests.small import evolve, history, small_recipe

START = checkers.Board()
IDEAS = """
from snowball.checkers.measures import foe_men, kings, men
from snowball.kit import evaluator, popcount

@evaluator
def counts(position):
    return lead(position)

@evaluator(weights=[1.0, 2.0])
def weighs(position, weights):
    return weights[0] * lead(position) + weights[1] * popcount(kings(position))

def lead(position):
    return popcount(men(position)) - popcount(foe_men(position))
"""


@pytest.fixture(autouse=True)
def own_names(monkeypatch):
    monkeypatch.setattr(checkers.GAME, "evaluators", dict(checkers.GAME.evaluators))


def value(made):
    return snowball.load_player(made).evaluate(START)


def test_a_copy_of_piece_square_plays_the_same_games():
    population = np.random.default_rng(1).integers(-200, 200, (6, 128)) / 1024
    own, built_in = (
        own_evaluator.play(k, population)[1] for k in (own_evaluator.own_piece_square, "piece-square")
    )
    assert own.tolist() == built_in.tolist()


def test_an_evolved_one_loads_and_resumes_only_with_its_code(tmp_path):
    @evaluator(weights=[1, 2], name="two-weights")
    def mine(position, weights):
        return weights[0] * popcount(men(position)) + weights[1]

    recipe = small_recipe(evaluator=mine)
    whole, part = evolve(recipe, tmp_path / "whole"), evolve(recipe, tmp_path / "part", generations=2)
    assert whole.best(0).evaluate(START) == 14
    assert history(snowball.evolve(resume=part.path, generations=4)) == history(whole)
    del checkers.GAME.evaluators["two-weights"]
    with pytest.raises(FileError, match="import its module first"):
        snowball.load_run(whole.path).best()


def three(position):
    return 3


def test_it_calls_helpers_from_inner_functions_and_other_evaluators():
    other = evaluator(three)

    @evaluator
    def outer(position):
        def inner():
            return three(position)

        return inner() + 10 * other(position)

    assert value(outer) == 33


def misspelt(position):
    return position.kings


def calls_misspelt(position):
    return misspelt(position)


def undefined(position):
    return nowhere(position)  # noqa: F821


def foreign(position):
    return basename(position)


def returns_text(position):
    return "good"


def returns_nothing_at_times(position):
    if position.own == 1:
        return 1.0


@pytest.mark.parametrize(
    ("function", "cause", "line"),
    [
        (
            calls_misspelt,
            "Unknown attribute 'kings'.*: return position.kings",
            misspelt.__code__.co_firstlineno + 1,
        ),
        (undefined, "'nowhere' is not defined", undefined.__code__.co_firstlineno),
        (foreign, "basename.*kit.inline", foreign.__code__.co_firstlineno + 1),
        (returns_text, "must return one number", returns_text.__code__.co_firstlineno),
        (
            returns_nothing_at_times,
            "some path returns nothing",
            returns_nothing_at_times.__code__.co_firstlineno,
        ),
    ],
)
def test_a_compile_error_is_one_line_that_points_at_it(function, cause, line):
    with pytest.raises(KernelError, match=cause) as caught:
        snowball.match(evaluator(function), "material", games=2)
    assert re.fullmatch(
        rf"the evaluator {function.__name__} .*test_custom.py, line {line}\b.*", str(caught.value)
    )


@inline
def unchecked(weights, index):
    return weights[index]


def test_bad_values_and_indices_name_the_evaluator_and_the_position():
    @evaluator(weights=3)
    def risky(position, weights):
        return (
            weights[0] / weights[1]
            + unchecked(weights, int(weights[2]))
            + piece_at(position, int(weights[1]))
        )

    assert snowball.Player(risky, [4, 2, 0]).evaluate(START) == 7
    assert risky(START, [4, 2, 0]) == risky(START.fen(), [4, 2, 0]) == 7
    for weights, cause in (
        ([0, 0, 0], "returned nan"),
        ([1, 0, 0], "returned inf"),
        ([1, 1, 3], r"raised IndexError.*: return weights\[index\]"),
        ([1, 32, 0], r"raised IndexError: squares run from 0 to 31 .*: \+ piece_at"),
    ):
        with pytest.raises(KernelError, match=rf"risky \(.*test_custom.py, line \d+\) {cause}.* for B:W"):
            snowball.evaluate([weights], risky, opponents="material")


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (three, {"weights": 2}, "must take"),
        (three, {"weights": -1}, "whole number"),
        (unchecked, {"weights": [[1], [1, 2]]}, "flat list"),
        (unchecked, {"weights": np.zeros((2, 2))}, "flat list"),
        (unchecked, {"weights": [np.nan]}, "finite"),
        (three, {"name": "material"}, "already has"),
        (three, {"formerly": 3}, "formerly is a name"),
        (three, {"name": "a:4"}, "cannot name"),
        (lambda position: 0, {}, "give name="),
        (three, {"game": "chess"}, "unknown game"),
        ("morris", {}, "decorates a function"),
    ],
)
def test_bad_decoration(function, options, message):
    with pytest.raises(SettingError, match=message):
        evaluator(function, **options)


@pytest.mark.parametrize("key", ["game", "evaluator"])
def test_a_recipe_says_how_to_make_a_name_known(key):
    with pytest.raises(SettingError, match="--import MODULE"):
        snowball.Recipe(**{key: "unheard-of"})


def test_notebook_cells_can_be_run_again(tmp_path):
    define = "@snowball.kit.evaluator\ndef mine(position):\n    return 10 * helper(position)"
    show = "try:\n    print(snowball.load_player('mine').evaluate(snowball.checkers.Board()))\n"
    show += "except snowball.SnowballError as error:\n    print(error)"
    cells = ["import snowball\nK = 1\ndef helper(position):\n    return position.typo", define, show]
    cells += ["def helper(position):\n    return K", show, "K = 2", define, show]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    failed, *values = (
        output.text.strip() for cell in notebook.cells for output in cell.outputs if output.name == "stdout"
    )
    assert "line 4: return position.typo" in failed
    assert values == ["10.0", "20.0"]


def test_a_script_can_also_be_imported(tmp_path):
    script = "if __name__ == '__main__':\n    import snowball\n"
    script += "    print(snowball.match(counts, 'ideas:counts', depth=1, games=2).games)"
    (tmp_path / "ideas.py").write_text(IDEAS + script)
    done = subprocess.run([sys.executable, "ideas.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "2\n", done.stderr


def test_the_command_line(tmp_path, monkeypatch, capsys):
    def said(*arguments, status=0):
        assert main(list(arguments)) == status
        return capsys.readouterr()[status]

    monkeypatch.chdir(tmp_path)
    (tmp_path / "own_ideas.py").write_text(IDEAS)
    (tmp_path / "own_typo.py").write_text("\nnowhere")
    for player in ("own_ideas:counts", "own_ideas.py:weighs:3"):
        assert json.loads(said("match", player, "random", "--games=20", "--json"))["score"] > 0.8
    flags = ["--set=evaluator=weighs", "--set=strategy.pairs=2", "--set=measure.depth=1", "--generations=1"]
    following = said("evolve", "--import=own_ideas", *flags, "--out=run").splitlines()[-1]
    assert following.endswith("--import own_ideas")
    assert "run@1" in said(*following.split()[2:], "--games=2")
    assert "did you mean 'counts'" in said("match", "own_ideas:count", "random", status=1)
    assert "decorate it" in said("analyse", "--player", "own_ideas:lead", status=1)
    assert "own_typo.py, line 2" in said("match", "own_typo:x", "random", status=1)
    del sys.modules["own_ideas"]
