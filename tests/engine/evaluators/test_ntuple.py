"""Each network that is played compiles a kernel of its own, so a few of them cover every option."""

import itertools
import pickle
import random

import numpy as np
import pytest

import morris
import snowball
from snowball import checkers
from snowball.engine.compiled.memory import address_of, aligned_zeros
from snowball.engine.evaluators.catalogue import make_evaluator
from snowball.engine.evaluators.ntuple.network import NTuple
from snowball.engine.evaluators.ntuple.patterns import fold
from snowball.engine.search.engine import Engine
from snowball.errors import SettingError
from snowball.othello import GAME
from snowball.support.files.formats import Format
from tests.core import inputs_of, random_game, random_group, write_slopes
from tests.engine.game import noughts
from tests.twins import learning, networks

LONG = "a1 b1 c1 d1 e1 f1 g1 h1 b2 g2 d4"
NETWORKS = {
    "8 bits": NTuple(GAME, "4+2x2", symmetric=True, material=False),
    "16 bits": NTuple(GAME, "c3 d3 e3 c4 d4 e4 = e4 d3 c3 e3 d4 c4 = f6 e6 d6 f5 e5 d5 + d4 e5", phased=True),
    "32 bits": NTuple(GAME, LONG),
}
GAME_BOARDS = list(random_game(GAME, random.Random(1)))
GRID = np.arange(64).reshape(8, 8)
IMAGES = [np.rot90(each, turns).ravel() for each in (GRID, GRID.T) for turns in range(4)]
CELLS = {str(cell): [cell, 9 + cell] for cell in range(9)}


def squares(network):
    """Othello's first input of a square has the square's number."""
    return [[[place[0] for place in placement] for placement in table] for table in network.tables]


def plain_value(network, board, weights):
    worth = GAME.material * network.material
    phase = (GAME.phase.function(board.position), GAME.phases) if network.phased else ()
    return networks.shared_n_tuple(worth, inputs_of(board), weights, network.tables, *phase)


def straight(length):
    steps, found = ((0, 1), (1, 0), (1, 1), (1, -1)), set()
    for row, column, (down, right) in itertools.product(range(8), range(8), steps):
        cells = [(row + far * down, column + far * right) for far in range(length)]
        if 0 <= np.min(cells) <= np.max(cells) < 8:
            found.add(frozenset(GRID[cell] for cell in cells))
    return found


def blocks(width, height):
    return {
        frozenset(grid[top : top + height, left : left + width].ravel())
        for grid in (GRID, GRID.T)
        for top, left in itertools.product(range(9 - height), range(9 - width))
    }


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [*((str(n), straight(n)) for n in (1, 2, 5, 8)), ("2x2", blocks(2, 2)), ("3x2", blocks(3, 2))],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_runs_and_rectangles_cover_each_set_of_squares_once(patterns, expected):
    own = [frozenset(placement) for (placement,) in squares(NTuple(GAME, patterns))]
    assert (set(own), len(own)) == (expected, len(expected))
    covered = []
    for table in squares(NTuple(GAME, patterns, symmetric=True)):
        assert sorted(map(tuple, table)) == sorted({tuple(image[table[0]]) for image in IMAGES})
        covered += set(map(frozenset, table))
    assert (set(covered), len(covered)) == (expected, len(expected))


def test_the_published_networks_have_their_sizes():
    sizes = [NTuple(GAME, patterns, symmetric=True).size for patterns in (2, "3", "4", "4+2x2", " 4 + 2x2")]
    assert sizes == [288, 648, 1701, 2511, 2511]


@pytest.mark.parametrize("options", [{}, {"symmetric": True}, {"antisymmetric": True}], ids=str)
@pytest.mark.parametrize("repeat", ["4", "4x1", "d1 b1 c1 a1"])
def test_a_pattern_that_two_terms_give_counts_once(repeat, options):
    network = NTuple(GAME, f"4 + {repeat}", **options)
    assert network.tables == NTuple(GAME, "4", **options).tables
    assert make_evaluator(GAME, network.description()).size == network.size


def test_other_ways_to_share_the_same_places_are_no_repeats():
    assert (
        len(NTuple(GAME, "a1 b1 + a1 b1 by lead + a1 b1 = h8 g8 + a1 b1 = g8 h8 + g8 h8 = b1 a1").tables) == 4
    )


def test_a_player_of_format_3_keeps_its_repeats(tmp_path):
    once = NTuple(GAME, "1")
    about = {"game": "othello", "evaluator": {"kind": "n-tuple", "patterns": "1 + 1"}}
    Format("player", 3).write_arrays(tmp_path / "old.npz", about, {"weights": np.ones(2 * once.size)})
    snowball.load_player(tmp_path / "old.npz").save(tmp_path / "new.npz")
    for name in ("old.npz", "new.npz"):
        assert snowball.load_player(tmp_path / name).evaluator.tables == 2 * once.tables


def test_the_order_of_the_tables_is_pinned_as_saved_players_depend_on_it():
    firsts = [table[0] for table in squares(NETWORKS["8 bits"])]
    assert [firsts[at] for at in (0, 1, 11, 12, 21, 30)] == [
        [0, 1, 2, 3],
        [1, 2, 3, 4],
        [26, 27, 28, 29],
        [0, 9, 18, 27],
        [0, 1, 8, 9],
        [27, 28, 35, 36],
    ]


def test_a_users_placements_keep_their_order_and_share_by_an_equals_sign():
    network = NTuple(GAME, "b1 a1 = g8 h8 + c1", phased=True)
    assert squares(network) == [[[1, 0], [62, 63]], [[2]]]
    assert network.shapes == {"pattern0": (GAME.phases, 3, 3), "pattern1": (GAME.phases, 3)}


def test_other_games_have_their_named_sets_and_made_ones():
    assert NTuple(checkers.GAME, "2x2+3x3").size == 49 * 5**2 + 67_500
    assert NTuple(checkers.GAME, "1 2 = 32 31").tables == [
        [((0, 32, 64, 96), (1, 33, 65, 97)), ((31, 63, 95, 127), (30, 62, 94, 126))]
    ]
    corners = NTuple(morris.GAME, "a0", symmetric=True).tables
    assert corners == [[((0, 18),), ((4, 22),)]]


@pytest.mark.parametrize("name", NETWORKS)
def test_values_equal_the_twins_whatever_came_before(name):
    network = NETWORKS[name]
    assert f"{network._readers[0][1].bits} bits" == name
    group, boards = random_group(network, 1), [*GAME_BOARDS, *random.Random(0).sample(GAME_BOARDS, 10)]
    engine = Engine(group)
    values = [engine.value(board.position) for board in boards]
    assert values[::7] == [Engine(group).value(board.position) for board in boards[::7]]
    assert values == pytest.approx(
        [plain_value(network, board, group.weights[0]) for board in boards], abs=1e-4
    )


def test_a_symmetric_network_values_every_mirror_image_alike():
    def values(network, board):
        discs, mover = board.fen().split()
        engine = Engine(random_group(network, 1))
        return [
            engine.value(GAME.board(f"{''.join(discs[at] for at in image)} {mover}").position)
            for image in IMAGES
        ]

    for board in GAME_BOARDS[20::15]:
        assert np.ptp(values(NETWORKS["8 bits"], board)) < 1e-5 < np.ptp(values(NETWORKS["16 bits"], board))


SLIDING = NTuple(checkers.GAME, "1x1 + * 1 6 10 = 2 6 9 by lead + * 1 5 6 = 1 6 5", antisymmetric=True)


def with_lead(inputs):
    lead = checkers.GAME.material @ inputs
    return np.append(inputs, [lead >= 1, lead <= -1])


def test_a_star_shares_one_table_among_all_shifts():
    (table,) = squares(NTuple(GAME, "* d4 e4 d5"))
    assert sorted(table) == [[at, at + 1, at + 8] for at in GRID[:7, :7].ravel()]
    # Sixteen squares and their opposites; 36 diagonals of three; 21 forks, each read both ways round.
    assert [len(table) for table in SLIDING.tables] == [*[1] * 16, 36, 42]


def test_an_antisymmetric_network_is_the_movers_sum_less_the_foes():
    group, rng = random_group(SLIDING, 1), np.random.default_rng(0)
    weights, engine, (template, places) = group.weights[0], Engine(group), SLIDING.layout
    boards = list(random_game(checkers.GAME, random.Random(2)))[::5]
    assert len({tuple(with_lead(inputs_of(board))[-2:]) for board in boards}) == 3
    for board in boards:
        fen = board.fen()
        views = inputs_of(board), inputs_of(checkers.Board("BW"[fen[0] == "B"] + fen[1:]))

        def plain(w, views=views):
            own, foe = (
                networks.shared_n_tuple(0 * each, each, w, SLIDING.tables) for each in map(with_lead, views)
            )
            return networks.material(checkers.GAME.material, views[0]) + own - foe

        assert engine.value(board.position) == pytest.approx(plain(weights), abs=1e-4)
        memory, gradient = (aligned_zeros(len(template), np.float32) for _ in range(2))
        memory[:] = template
        kernels = (each.address for each in SLIDING.gradient)
        write_slopes(*kernels, *board.position, address_of(memory), address_of(gradient))
        tried = rng.choice(np.flatnonzero(gradient[places]), 4) if gradient.any() else [0]
        expected = learning.slopes(plain, weights.astype(float), tried)
        np.testing.assert_allclose(gradient[places][tried] / 2, expected, atol=1e-4)


@pytest.mark.parametrize("network", [*NETWORKS.values(), SLIDING], ids=[*NETWORKS, "antisymmetric"])
def test_the_entries_that_a_position_reads_add_up_to_its_value(network):
    boards = list(random_game(network.game, random.Random(2)))[::5]
    player = snowball.Player(network, random_group(network, 1).weights[0])
    material = [network.material * network.game.material @ inputs_of(board) for board in boards]
    entries = network.entries(np.array([board.position for board in boards]))
    np.testing.assert_allclose(
        player.weights[entries] @ network.signs + material, player.evaluate(boards), atol=1e-4
    )


@pytest.mark.parametrize("game", [GAME, morris.GAME], ids=str)
def test_swapped_inputs_are_the_foes(game):
    for board in list(random_game(game, random.Random(4)))[:30]:
        own, foe, _ = position = board.position
        swapped = morris.rules.swap(position) if game is morris.GAME else (foe, own, 0)
        seen = inputs_of(game.board.from_position(swapped, 1 - board.turn))
        assert seen[list(game.swapped[: len(seen)])].tolist() == inputs_of(board).tolist()


@pytest.mark.parametrize("swapped", [3, [1, 2, 0], [1], [-1], [1.0, 0.0], "10", range(10**12)], ids=str)
def test_bad_swapped_inputs_are_refused(swapped):
    with pytest.raises(SettingError, match="swapped"):
        noughts.make(swapped=swapped)


def test_antisymmetry_needs_swapped_inputs():
    with pytest.raises(SettingError, match="swapped"):
        NTuple(noughts.make(places=CELLS), "0 1", antisymmetric=True)


def test_folding_leaves_one_lookup_for_each_set_of_squares(monkeypatch):
    network = NETWORKS["8 bits"]
    assert len(network._lookups) > len(network._folded.lookups) == len(straight(4) | blocks(2, 2))
    monkeypatch.setattr("snowball.engine.evaluators.ntuple.patterns._MOST_ADDITIONS", 0)
    unfolded = fold(network._lookups, network.size)
    assert (sorted(unfolded.lookups), unfolded.end) == (sorted(network._lookups), network.size)


def test_the_gradient_of_shared_and_phased_tables_equals_the_twins_differences():
    network, rng = NETWORKS["16 bits"], np.random.default_rng(0)
    weights, (template, places) = random_group(network, 1).weights[0], network.layout
    for board in GAME_BOARDS[::19]:
        memory, gradient = (aligned_zeros(len(template), np.float32) for _ in range(2))
        memory[:] = template
        memory[places] += weights
        kernels = (each.address for each in network.gradient)
        write_slopes(*kernels, *board.position, address_of(memory), address_of(gradient))
        found = gradient[places] / 2
        assert found.sum() == gradient.sum() / 2 == 4
        tried = [*np.flatnonzero(found), *rng.integers(len(found), size=10)]
        expected = learning.slopes(
            lambda w, at=board: plain_value(network, at, w), weights.astype(float), tried
        )
        np.testing.assert_allclose(found[tried], expected, atol=1e-4)


@pytest.mark.parametrize("name", ["8 bits", "16 bits"])
def test_a_used_player_is_the_same_when_saved_or_pickled(tmp_path, name):
    player = snowball.Player(NETWORKS[name], random_group(NETWORKS[name], 1).weights[0], 1)
    values = player.evaluate(GAME_BOARDS).tolist()
    player.save(tmp_path / "player.npz")
    copies = snowball.load_player(tmp_path / "player.npz"), pickle.loads(pickle.dumps(player))
    for copy in (*copies, player.with_layers(player.layers)):
        assert copy.evaluator.description() == player.evaluator.description()
        assert copy.evaluate(GAME_BOARDS).tolist() == values


def test_laying_out_again_frees_nothing_that_the_first_layout_points_to():
    network = NETWORKS["8 bits"]
    assert network.layout.template.tobytes() == network.lay_out().template.tobytes()


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        *(
            ({"patterns": text}, "covers no place")
            for text in ("0", "9", "0x3", "9x2", "9999x9999", "4+", "=", "*", "* by lead")
        ),
        ({"patterns": "* 9x9"}, "covers no place"),
        ({"patterns": "rows"}, "unknown set of othello patterns"),
        ({"patterns": "a1 i9"}, "names 'i9'"),
        ({"patterns": "a1 b1 a1"}, "names a place twice"),
        ({"patterns": "a1 b1 = c1"}, "as many places each"),
        ({"patterns": "8x8"}, "the limit is 2,000,000"),
        ({"patterns": f"{LONG} e4", "phased": True}, "the limit is 2,000,000"),
        ({"patterns": "+".join("2" * 100_000)}, "5,000 placements"),
        ({"patterns": "=".join(["a1"] * 5001), "symmetric": True}, "5,000 placements"),
        *(({key: "yes"}, "true,? (or )?false") for key in ("symmetric", "phased", "material")),
    ],
)
def test_bad_settings_are_refused(settings, reason):
    with pytest.raises(SettingError, match=reason):
        make_evaluator(GAME, {"kind": "n-tuple", **settings})


def test_runs_need_a_diagram():
    with pytest.raises(SettingError, match="diagram"):
        NTuple(noughts.make(places=CELLS), "3")


@pytest.mark.parametrize(
    "places",
    [
        [1],
        {"a": 1},
        {"a": []},
        {"a": [128]},
        {"a": "1"},
        {1: [1]},
        {"a b": [1]},
        {"a+": [1]},
        {"a": [1], "b": [1]},
    ],
    ids=str,
)
def test_bad_places_are_refused(places):
    with pytest.raises(SettingError, match="place"):
        noughts.make(places=places)


@pytest.mark.parametrize(
    "symmetry",
    [3, range(8), range(10**12), [0] * 9, np.arange(9.0), dict(enumerate(range(8, -1, -1)))],
    ids=str,
)
def test_a_bad_symmetry_is_refused(symmetry):
    with pytest.raises(SettingError, match="an order of the numbers of its 9 places"):
        noughts.make(places=CELLS, symmetries=[symmetry])


def test_symmetries_combine_up_to_a_limit():
    grid = np.arange(9).reshape(3, 3)
    turn, mirror = np.rot90(grid).ravel(), grid.T.ravel()
    counts = [
        len(noughts.make(places=CELLS, symmetries=given).symmetries) for given in ([], [turn], [turn, mirror])
    ]
    assert counts == [1, 4, 8]
    with pytest.raises(SettingError, match="limit of 384"):
        noughts.make(places=CELLS, symmetries=[[*range(1, 9), 0], [1, 0, *range(2, 9)]])
    with pytest.raises(SettingError, match="a symmetry"):
        noughts.make(places={"a": [0], "b": [1, 2]}, symmetries=[[1, 0]])
