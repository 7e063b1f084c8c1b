"""The shape of a game's board: declaring it, checking it, and what goes unused where it is not declared."""

import functools
import itertools
import string
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from snowball.engine.game.encoding import input_bits
from snowball.engine.game.position import Position, successors
from snowball.errors import KernelError, SettingError, unknown, whole_number

Game = Any  # its class is defined above this module, which its checks use
# The inputs of each place, by its column and row.
Grid = dict[tuple[int, int], tuple[int, ...]]
_WORD = 64
_GAMES, _PLIES = 4, 60  # in which a symmetry is tried


def _turns(cells: Sequence[tuple[int, int]]) -> dict[str, list[int]]:
    """Each reflection that maps these cells onto themselves, as an order of their numbers."""
    width, height = (min(each) + max(each) for each in zip(*cells, strict=True))
    turned = {
        "left to right": [(width - column, row) for column, row in cells],
        "top to bottom": [(column, height - row) for column, row in cells],
        "along the diagonal": [(row, column) for column, row in cells],
    }
    return {name: list(map(cells.index, each)) for name, each in turned.items() if {*each} == {*cells}}


def grid(
    columns: int,
    rows: int,
    *,
    symmetries: Literal["none", "mirror", "all"] = "none",
    bit: Callable[[int, int], int] | None = None,
    flipped: bool = False,
) -> dict[str, Any]:
    """For `Game(..., **grid(8, 8))`, where `inputs` gives the mover's pieces and then the foe's.

    `bit(column, row)` is a place's bit in either word, by default `columns * row + column`. The rules may be
    the same in a `mirror`, from left to right, or under `all` the board's turns and reflections.
    `flipped` says that each side sees the board from its own end, with the rows reversed.
    """
    columns, rows = whole_number("columns", columns, 1, 26), whole_number("rows", rows, 1, _WORD)
    cells = [(column, row) for row, column in itertools.product(range(rows), range(columns))]
    bits = [bit(*cell) if bit else number for number, cell in enumerate(cells)]
    if len({*bits} & {*range(_WORD)}) < len(cells):
        raise SettingError(f"each place of a {columns} by {rows} grid needs a bit of its own, from 0 to 63")
    turns = list(_turns(cells).values())
    if symmetries not in (known := {"none": [], "mirror": turns[:1], "all": turns}):
        raise unknown("kind of symmetries", symmetries, known)
    names = [f"{string.ascii_lowercase[column]}{row + 1}" for column, row in cells]
    seen = dict(zip(bits, [bits[at] for at in turns[1]] if flipped else bits, strict=True))
    return {
        "places": {name: (at, _WORD + at) for name, at in zip(names, bits, strict=True)},
        "coordinates": dict(zip(names, cells, strict=True)),
        "symmetries": known[symmetries],
        "swapped": [
            (at ^ _WORD) // _WORD * _WORD + seen[at % _WORD] if at % _WORD in seen else at
            for at in range(2 * _WORD)
        ],
    }


def find_grid(game: Game) -> Grid:
    """Empty, unless the game says where each of its places is."""
    diagram = None if game.coordinates else game.board().diagram()
    where = diagram.places if diagram else game.coordinates
    if not game.places.keys() <= where.keys():
        return {}
    return {where[name]: inputs for name, inputs in game.places.items()}


def grid_of(game: Game) -> Grid:
    if found := find_grid(game):
        return found
    raise SettingError(
        f"runs, rectangles (such as the default 2x2), shifts and windows need {game.name} to have a "
        "kit.grid, or else places and a Board.diagram() with their names"
    )


def declared_swap(game: Game) -> tuple[int, ...]:
    if not game.swapped:
        raise SettingError(f"an antisymmetric network needs {game.name} to say how its inputs are swapped")
    return game.swapped


def _futures(game: Game, position: Position, order: np.ndarray) -> tuple[int, dict[bytes, Position]]:
    """How the game stands, and the position after each move, by its inputs in this order."""
    status, children = successors(game.name, game.generate, game.status, position)
    positions = [Position(*child[:3]) for child in children]
    inputs = input_bits(game, np.array(positions))[:, order]
    return status, dict(zip(map(np.ndarray.tobytes, inputs), positions, strict=True))


def _counterexample(game: Game, images: Sequence[int]) -> str:
    """Play random games beside their mirror images, and return the first position where they part."""
    random, plain = np.random.default_rng(0), np.arange(len(game.material))
    mirrored = np.array(images)[plain]
    for _ in range(_GAMES):
        position = image = game.start
        for ply in range(_PLIES):
            (status, ours), (other, theirs) = _futures(game, position, plain), _futures(game, image, mirrored)
            if (status, ours.keys()) != (other, theirs.keys()):
                return game.board.from_position(position, (game.board().turn + ply) % 2).fen()
            if not ours:
                break
            chosen = list(ours)[random.integers(len(ours))]
            position, image = ours[chosen], theirs[chosen]
    return ""


def _keeps_start(game: Game, images: Sequence[int]) -> bool:
    """Only such a symmetry can be tried, as no game leads to the image of any other's start."""
    (start,) = input_bits(game, np.array([game.start]))
    return np.array_equal(start, start[list(images[: len(start)])])


def is_even(game: Game) -> bool:
    """Whether both sides see the same start, or mirror images of it. If not, their inputs may not swap."""
    swap = np.array(game.swapped, int)
    return bool(game.swapped) and any(
        _keeps_start(game, swap[list(each)].tolist()) for each in game.symmetries
    )


@functools.cache
def check_symmetries(game: Game) -> None:
    """The built-in games are checked by Snowball's tests."""
    for images in () if game.is_built_in else game.symmetries[1:]:
        if _keeps_start(game, images) and (fen := _counterexample(game, images)):
            raise KernelError(
                f"{game.name}'s rules do not have all its symmetries: "
                f"in a mirror image, the game goes otherwise from {fen}"
            )


def unused_gain(game: Game) -> str:
    """One sentence on what the game could declare to learn faster, or nothing."""
    if not (cells := find_grid(game)):
        return f"{game.name} declares no board: if it has one, kit.grid would make it learn faster."
    if not game.swapped:
        return f"{game.name} does not say how its inputs are swapped, which would halve what it must learn."
    if not is_even(game):
        return (
            f"{game.name}'s sides see different starts: if each has its own end, give kit.grid flipped=True."
        )
    places = list(cells.values())
    for name, order in _turns(list(cells)).items() if not game.is_built_in else ():
        moved = dict(
            zip(itertools.chain(*places), itertools.chain(*(places[at] for at in order)), strict=True)
        )
        images = tuple(moved.get(each, each) for each in game.symmetries[0])
        if images not in game.symmetries and _keeps_start(game, images) and not _counterexample(game, images):
            return (
                f"{game.name} plays the same when mirrored {name}: with that symmetry it would learn faster."
            )
    return ""
