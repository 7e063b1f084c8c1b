import io

import matplotlib
import numpy as np
import pytest

import snowball
from snowball import plots
from snowball.errors import FileError, SettingError


def points(ax, index=0):
    return [line for line in ax.lines if line.get_gid()][index].get_xydata()


def band(ax, generation):
    corners = ax.collections[0].get_paths()[0].vertices
    heights = corners[corners[:, 0] == generation, 1]
    return pytest.approx((heights.min(), heights.max()))


def labels(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_strength_is_the_logs_measured_rows(scored, ax):
    assert plots.strength(scored("a", {1: 0.4, 2: np.nan, 3: 0.7}), ax) is ax
    assert points(ax).tolist() == [[1, 0.4], [3, 0.7]]
    assert band(ax, 3) == (0.6, 0.75)


def test_strength_against_others_is_their_matches(small_run, ax):
    plots.strength(small_run, ax, against=["random", "material:1"], depth=2, games=8, points=3)
    for index, foe in enumerate(["random", "material:1"]):
        scores = [[at, snowball.match(small_run.best(at), foe, depth=2, games=8).score] for at in (0, 2, 4)]
        assert points(ax, index).tolist() == scores
    assert labels(ax) == ["against random", "against material:1"]


def test_an_opponents_name_follows_the_runs_game(morris_run, ax):
    plots.strength(morris_run, ax, against="basic", games=4, points=[2])
    assert points(ax).tolist() == [[2, snowball.match(morris_run, "basic", depth=1, games=4).score]]


@pytest.mark.parametrize(
    ("plot", "column"), [(plots.step_sizes, "step_size"), (plots.diversity, "diversity")]
)
def test_logged_figures_start_from_zero(small_run, ax, plot, column):
    plot(small_run, ax)
    assert points(ax).T.tolist() == [[1, 2, 3, 4], small_run.log[column].tolist()]
    assert ax.get_ylim()[0] == 0


def test_compare_averages_over_the_generations_that_all_seeds_span(scored, ax):
    runs = [scored("a", {1: 0.2, 3: 0.4, 9: 0.9}, seed=1), scored("b", {1: 0.4, 5: 0.8}, seed=2)]
    plots.compare([*runs, runs[0], scored("unborn", {}, seed=3)], ax)
    np.testing.assert_allclose(points(ax), [[1, 0.3], [3, 0.5], [5, (0.4 + 0.5 / 3 + 0.8) / 2]])
    assert band(ax, 3) == (0, 1)  # two seeds say next to nothing
    assert labels(ax) == ["run (2 runs)"]


@pytest.mark.parametrize("x", ["games", "cpu_seconds"])
def test_scores_are_plotted_against_what_they_cost(small_run, ax, x):
    spent = [0, *np.cumsum(small_run.log[x])]
    plots.strength(small_run, ax, x=x)
    plots.compare([small_run], ax, x=x)
    plots.strength(small_run, ax, x=x, against="random", games=2, points=[0, 3])
    for index, generations in enumerate([[0, 1, 2, 4], [0, 1, 2, 4], [0, 3]]):
        assert points(ax, index)[:, 0] == pytest.approx([spent[at] for at in generations])
    assert points(ax, 1)[:, 1].tolist() == small_run.scores["score"].tolist()
    assert "training" in ax.get_xlabel()


def test_x_must_be_a_logged_cost(scored, ax):
    old = scored("old", {1: 0.4})
    for plot in (plots.strength, plots.compare):
        with pytest.raises(SettingError, match="did you mean 'games'"):
            plot(old, ax, x="game")
        with pytest.raises(SettingError, match="did not log its cpu_seconds"):
            plot(old, ax, x="cpu_seconds")


def test_compare_names_the_setting_that_differs_in_a_folder_of_runs(scored, tmp_path, ax):
    for depth in (1, 2):
        scored(f"depth-{depth}/seed-1", {1: depth / 4}, search={"depth": depth})
    plots.compare(tmp_path, ax)
    assert labels(ax) == ["run, search.depth = 1", "run, search.depth = 2"]
    assert points(ax, 1).tolist() == [[1, 0.5]]


def test_a_users_text_stays_literal(scored, ax):
    run, names = scored("a", {1: 0.5}), ["_first", r"$\nonsense$ 5%"]
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        plots.compare(dict.fromkeys(names, run), ax).figure.savefig(file := io.StringIO(), format="svg")
    assert all(f">{name}</text>" in file.getvalue() for name in names)


def test_different_yardsticks_are_not_compared(small_run, morris_run, ax):
    with pytest.raises(SettingError, match=r"do not compare.*checkers against material.*morris against"):
        plots.compare([small_run, morris_run], ax)


def test_the_heat_map_is_each_rows_score_in_a_thinned_run(spatial_run, tmp_path, ax):
    plots.generations(spatial_run.thinned_copy(tmp_path / "thin", 3), ax, games=20, depth=2)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["0", "3", "4"]
    scores = ax.collections[0].get_array()
    score = snowball.match(spatial_run.best(0), spatial_run.best(4), depth=2, games=20).score
    assert score != 0.5
    assert (scores[0, 2], scores[2, 0]) == pytest.approx((score, 1 - score))
    assert ax.yaxis_inverted() and scores.mask.diagonal().all()


@pytest.mark.parametrize(
    ("plot", "options", "message"),
    [
        (plots.strength, {"depth": 2}, "add against='material'"),
        (plots.strength, {"against": []}, "at least one opponent"),
        (plots.strength, {"against": "random", "points": 1}, "points must be a whole number"),
        (plots.strength, {"against": "random", "points": [9]}, "from 0 to 4, not 9"),
        (plots.generations, {"points": [1, 1]}, "needs two generations"),
        (plots.diversity, {"ax": "left"}, "one matplotlib Axes"),
    ],
)
def test_bad_options_are_refused(small_run, plot, options, message):
    with pytest.raises(SettingError, match=message):
        plot(small_run, **options)


def test_compare_needs_runs(tmp_path):
    with pytest.raises(SettingError, match="at least one run"):
        plots.compare({})
    with pytest.raises(FileError, match="is not a run"):
        plots.compare(tmp_path)
