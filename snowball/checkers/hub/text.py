"""The text of Hub: its lines, and the levels, positions and moves in them.

In Hub, White moves first, from the high squares. So the colours are swapped and the squares run from 32
down to 1, though moves keep their English numbers.
"""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from snowball.checkers.board import Board
from snowball.engine.game.interface import Move
from snowball.engine.search.budget import Budget
from snowball.engine.search.clocks import Clock
from snowball.errors import PositionError, SettingError, brief
from snowball.support.limits import MAX_DEPTH, MAX_MOVE_NODES, MAX_MOVE_SECONDS

_ARGUMENT = re.compile(r'([^\s="]+)(?:\s*=\s*(?:"([^"]*)"?|(\S*)))?')
_KINDS = ("depth", "nodes", "move-time", "time", "infinite")
_SHORTEST_SECONDS = 0.001
NO_MOVE = "0-0"
_SQUARES = range(32, 0, -1)
_SWAP = str.maketrans("wbWB", "bwBW")


def read_line(line: str) -> tuple[str, dict[str, str]]:
    """A line is a word, then `key=value` pairs or flags. A flag's value is empty."""
    word, _, rest = " ".join(line.split()).partition(" ")
    return word, {key: quoted or bare for key, quoted, bare in _ARGUMENT.findall(rest)}


def _value(value: object) -> str:
    # Hub has no escapes, for a quote or for a line end.
    text = " ".join(str(value).replace('"', "'").split())
    return text if re.fullmatch(r"[^ =]+", text) else f'"{text}"'


def write_line(word: str, arguments: dict[str, object] | None = None) -> str:
    """Arguments that are None are left out."""
    pairs = (f"{key}={_value(value)}" for key, value in (arguments or {}).items() if value is not None)
    return " ".join([word, *pairs])


class Level(NamedTuple):
    """How much an engine may search. With neither a limit nor a clock, it is infinite.

    Hub adds the increment before a move, so its `time` is a clock's `left` less the increment.
    """

    budget: Budget
    clock: Clock | None = None


def _seconds(seconds: float | None) -> str | None:
    return None if seconds is None else f"{seconds:.4f}".rstrip("0").rstrip(".")


def format_level(level: Level) -> dict[str, object]:
    budget, clock = level
    arguments: dict[str, object] = {"depth": budget.depth, "nodes": budget.nodes}
    arguments["move-time"] = _seconds(budget.seconds)
    if clock:
        increment = min(clock.increment, clock.left)
        arguments["moves"] = clock.moves_to_go
        arguments |= {"time": _seconds(clock.left - increment), "inc": _seconds(increment or None)}
    return arguments


def parse_level(arguments: dict[str, str]) -> Level:
    """A limit past what the search takes is brought within it: clients send `depth=99` to mean none."""

    def number(key: str, low: float, high: float) -> float | None:
        if key not in arguments:
            return None
        try:
            value = float(arguments[key])
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise SettingError(f"a level's {key} must be a number, not {brief(arguments[key])}")
        return min(max(value, low), high)

    def whole(key: str, low: int, high: int) -> int | None:
        return int(number(key, low, high) or 0) or None

    if not any(kind in arguments for kind in _KINDS):
        raise SettingError(f"a level needs one of {', '.join(_KINDS)}")
    seconds = number("move-time", _SHORTEST_SECONDS, MAX_MOVE_SECONDS)
    budget = Budget(whole("depth", 1, MAX_DEPTH), seconds, whole("nodes", 1, MAX_MOVE_NODES))
    if (time := number("time", -MAX_MOVE_SECONDS, 1_000 * MAX_MOVE_SECONDS)) is None:
        return Level(budget)
    increment = number("inc", 0, MAX_MOVE_SECONDS) or 0.0
    return Level(budget, Clock(max(time + increment, _SHORTEST_SECONDS), increment, whole("moves", 0, 1_000)))


def format_position(board: Board) -> str:
    pieces = board.pieces()
    return ("BW"[board.turn] + "".join(pieces.get(square, "e") for square in _SQUARES)).translate(_SWAP)


def parse_position(text: str) -> Board:
    if not re.fullmatch("[WB][wbWBe]{32}", text):
        raise PositionError(f"a position is W or B, then 32 squares of w, b, W, B or e, not {brief(text)}")
    turn, pieces = text[0].translate(_SWAP), text[1:].translate(_SWAP)

    def squares(colour: str) -> str:
        own = (pair for pair in zip(_SQUARES, pieces, strict=True) if pair[1].upper() == colour)
        return ",".join(f"K{square}" if piece.isupper() else str(square) for square, piece in own)

    return Board(f"{turn}:W{squares('W')}:B{squares('B')}")


def _squares(board: Board, move: Move) -> list[int]:
    """The origin, the end, and then the captured squares in rising order."""
    origin, *_, end = map(int, re.split("[-x]", move.notation))
    if "x" not in move.notation:
        return [origin, end]
    return [origin, end, *sorted(board.pieces().keys() - board.play(move).pieces().keys() - {origin})]


def format_move(board: Board, move: Move) -> str:
    squares = _squares(board, move)
    return ("x" if squares[2:] else "-").join(map(str, squares))


def format_moves(board: Board, codes: Iterable[int]) -> list[str]:
    """A line of play from this board."""
    texts = []
    for code in codes:
        move = board.move_with_code(code)
        texts.append(format_move(board, move))
        board = board.play(move)
    return texts


def parse_move(board: Board, text: str) -> Move:
    """A king's two ways round a circle are one move in Hub, and lead to one position."""
    if re.fullmatch("[0-9]{1,2}([-x][0-9]{1,2})+", text):
        origin, end, *captured = map(int, re.split("[-x]", text))
        for move in board.legal_moves:
            if _squares(board, move) == [origin, end, *sorted(captured)]:
                return move
    choices = ", ".join(format_move(board, move) for move in board.legal_moves) or "none"
    raise PositionError(f"{brief(text)} is not legal in {board.fen()}; legal moves: {choices}")


def format_pos(board: Board) -> dict[str, object]:
    """The arguments of `pos`: the moves since the last that made progress, so that repetitions show."""
    positions, codes = [*board.past, board.position], []
    first = reached = Board.from_position(positions[0], (board.turn + len(board.past)) % 2)
    for position in positions[1:]:
        move = next(move for move in reached.legal_moves if reached.play(move).position == position)
        codes.append(move.code)
        reached = reached.play(move)
    return {"pos": format_position(first), "moves": " ".join(format_moves(first, codes)) or None}


def parse_pos(arguments: dict[str, str]) -> Board:
    board = Board() if "start" in arguments else parse_position(arguments.get("pos", ""))
    for text in arguments.get("moves", "").split():
        board = board.play(parse_move(board, text))
    return board
