import numpy as np
import pytest

import snowball
from snowball import checkers, plots
from snowball.errors import SettingError


def shown(ax):
    """The value behind the colour at each (column, row)."""
    shapes = ax.collections[-1]
    centres = (
        path.get_extents().get_points().mean(axis=0).round().astype(int) for path in shapes.get_paths()
    )
    return {tuple(centre.tolist()): value for centre, value in zip(centres, shapes.get_array(), strict=True)}


@pytest.mark.parametrize(("piece", "first", "base", "squares"), [(None, 0, 1, 28), ("king", 32, 1.5, 32)])
def test_a_piece_square_table_is_recovered_on_its_squares(ax, piece, first, base, squares):
    weights = np.random.default_rng(1).uniform(-0.3, 0.3, 128)
    plots.square_values(snowball.Player("piece-square", weights), ax, piece=piece)
    places = checkers.Board().diagram().places
    expected = {places[str(square + 1)]: base + weights[first + square] for square in range(squares)}
    assert shown(ax) == pytest.approx(expected, abs=1e-4)
    assert f"{base + weights[first]:.2f}" in [text.get_text() for text in ax.texts]


def test_morris_points_that_mirror_each_other_are_worth_alike(ax):
    values = shown(plots.square_values("improved", ax, game="morris"))
    assert len(values) == 18
    spread = max(values.values()) - min(values.values())
    assert max(abs(value - values[6 - y, 6 - x]) for (x, y), value in values.items()) < 0.2 * spread
    # g6 lies on three lines, and a0 on one.
    assert values[6, 0] - values[0, 6] > 0.5 * spread


def test_an_implied_king_is_the_ratio_of_the_mean_worths(small_run, ax):
    (line,) = plots.king_value(small_run, ax, points=[0, 4]).lines
    weights = [small_run.best(at).weights for at in (0, 4)]
    expected = [(1.5 + w[32:64].mean()) / (1 + w[:28].mean()) for w in weights]
    np.testing.assert_allclose(line.get_ydata(), expected, atol=1e-4)


def test_the_spatial_networks_king_is_its_weight_and_shows_in_its_values(spatial_run, ax):
    evolved, implied = (line.get_ydata() for line in plots.king_value(spatial_run, ax).lines)
    assert evolved.tolist() == [spatial_run.best(at).weights[-1] for at in range(5)]
    np.testing.assert_allclose(implied, evolved, atol=0.1)


def test_what_has_no_meaning_is_refused(morris_run):
    with pytest.raises(SettingError, match="morris has no kings"):
        plots.king_value(morris_run)
    with pytest.raises(SettingError, match="unknown morris piece 'king'"):
        plots.square_values(morris_run, piece="king")
    with pytest.raises(SettingError, match="random values no positions"):
        plots.square_values("random")
