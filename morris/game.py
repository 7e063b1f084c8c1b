"""Morris as a Snowball game, on any board."""

import functools
import itertools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, cast

from numpy.typing import ArrayLike

from morris import heuristics
from morris.binding import bound
from morris.board import Board, MorrisBoard, board_class
from morris.boards import DEFAULT, built_in_boards, find_board
from morris.geometry import Geometry
from morris.measures import measures_on
from morris.rules import phase, rules_on
from morris.tablebase import Perfect
from snowball import kit
from snowball.errors import FileError, SettingError, brief
from snowball.kit import Game, Transcript, evaluator, read_transcripts

_HERE = Path(__file__).parent
_TAG = "Variant"  # names the board in each game's record
_OURS = re.compile(r"morris(?:-[-\w]+)?")
_NINE = re.compile(r"(?:nine|9)\W*m[ae]n\W*s?\W*morris|mills?|m(?:ü|ue?)hle|merr?[ei]ls", re.IGNORECASE)
# What an evolved formula may read.
_FORMULA_MEASURES = (
    *("lead", "pieces", "is_placing", "threats", "foe_threats", "open_mills", "foe_open_mills"),
    *("closed_mills", "foe_closed_mills", "mobility", "foe_mobility", "blocked", "foe_blocked"),
)


def _patterns(board: Geometry) -> dict[str, list[list[tuple[int, int]]]]:
    crossings = [sorted({*a, *b}) for a, b in itertools.combinations(board.lines, 2) if {*a} & {*b}]
    stars = [sorted({end for edge in board.edges if point in edge for end in edge}) for point in board.points]
    sets: dict[str, Sequence[Sequence[int]]] = {"crossings": crossings + stars, "lines": board.lines}
    return {name: [[(p, p + board.size) for p in points] for points in each] for name, each in sets.items()}


def _board_named(game: Transcript) -> str:
    """The name of the game, if it is one of ours; or the tag as it stands; or nothing, if that names none."""
    named = next((value.strip() for name, value in game.tags.items() if name.title() == _TAG), "")
    if _NINE.fullmatch(named):
        return "morris-nine"
    if named.lower() in ("?", "-", "standard", "normal", "from position"):
        return ""
    return named.lower() if _OURS.fullmatch(named.lower()) else named


def _read_records(board: type[kit.Board], path: str | os.PathLike[str]) -> Iterator[Transcript]:
    """A game that names no board is taken to be of this one. A user's own board may go by any other name."""
    is_built_in = geometry_of(board.game).built_in
    for number, game in enumerate(read_transcripts(board, path), 1):
        named = _board_named(game)
        if named not in ("", board.game.name) and (is_built_in or _OURS.fullmatch(named)):
            raise FileError(f"{path}: game {number} is of {brief(named)}, not {board.game.name}")
        yield game


def _game(board: type[MorrisBoard], **more: Any) -> Game:
    geometry = board.geometry
    rules, measures = rules_on(geometry), measures_on(geometry)
    size, hand = geometry.size, range(1, geometry.pieces + 1)
    own_hand, foe_hand = ([2 * size + first + held - 1 for held in hand] for first in (0, geometry.pieces))
    return Game(
        geometry.game_name,
        board=board,
        generate=rules.generate,
        status=rules.status,
        inputs=rules.inputs,
        material=[*[1] * size, *[-1] * size, *hand, *(-held for held in hand)],
        sides=("White", "Black"),
        quiet_limit=100,
        opening_plies=3,
        canonical=rules.canonical,
        phase=phase,
        phases=4,
        patterns=_patterns(geometry),
        places={name: (point, point + size) for point, name in enumerate(geometry.names)},
        symmetries=geometry.symmetries,
        swapped=[*range(size, 2 * size), *range(size), *foe_hand, *own_hand],
        measures=[getattr(measures, name) for name in _FORMULA_MEASURES],
        read=functools.partial(_read_records, board),
        tags={_TAG: geometry.game_name},
        cache=True,
        **more,
    )


@functools.cache
def _variant(board: Geometry) -> Game:
    parameters = {"board": board.built_in or board.table()}
    adapt = functools.partial(bound, board=board)
    players = {"champion": _HERE / "boards" / f"{board.built_in}.npz"} if board.built_in else {}
    return _game(
        board_class(board),
        original=GAME,
        parameters=parameters,
        adapt=adapt,
        players=players,
        default_player="champion" if players else "improved",
    )


def game_on(board: Any) -> Game:
    """The game on a built-in board, such as `"nine"`, or on that of a TOML file or a dict of its keys."""
    if isinstance(board, Game):
        if GAME not in (board, board.original):
            raise SettingError(f"{board.name} is not a game of Morris")
        return board
    geometry = find_board(board)
    return GAME if geometry is DEFAULT else _variant(geometry)


def geometry_of(game: Game) -> Geometry:
    return cast(type[MorrisBoard], game.board).geometry


GAME = _game(
    Board,
    evaluators={"perfect": Perfect},
    players={"champion": _HERE / "champion.npz"},
    vary=game_on,
)

evaluator(heuristics.basic, game=GAME, cache=True)
evaluator(heuristics.improved, game=GAME, cache=True)
evaluator(heuristics.features, game=GAME, weights=heuristics.FEATURE_WEIGHTS, cache=True)
_BUILT_IN = frozenset(GAME.evaluators)


def estimate(
    function: Callable[..., Any] | None = None,
    /,
    *,
    weights: int | ArrayLike = 0,
    name: str | None = None,
    formerly: str = "",
) -> Any:
    """Make `f(position)` or `f(position, weights)` a Morris player, and an estimate for the eight programs.

    It serves on every board. A built-in name keeps its meaning, so an estimate called `improved` is known as
    `my-improved`.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        wanted = getattr(function, "__name__", None) if name is None else name
        is_taken = isinstance(wanted, str) and wanted in _BUILT_IN
        known_as = f"my-{wanted}" if is_taken else name
        return evaluator(function, game=GAME, weights=weights, name=known_as, formerly=formerly)

    return decorate if function is None else decorate(function)


def read_games(path: str | os.PathLike[str], game: Any = None) -> Iterator[Transcript]:
    """The games and positions of a file. `game` is as for `game_on`; without it, the first record says."""
    if game is None:
        first = next(read_transcripts(Board, path), None)
        names = {board.game_name for board in built_in_boards()}
        game = _board_named(first) if first and _board_named(first) in names else GAME
    return _read_records(game_on(game).board, path)
