"""GGF, WTHOR and the papers' boards of digits, as the tags, moves and positions that every game reads."""

import contextlib
import re
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

from snowball.errors import FileError, PositionError, brief
from snowball.othello.board import Board
from snowball.othello.rules import SQUARES

_MAX_GGF_GAME = 100_000
_GGF_START = re.compile(r"[\s\d\ufeff\"]*+\(;\s*+(?:[A-Z]++\[|$)")
_GGF_PAIR = r"([A-Z][A-Z0-9]*+)\[((?:[^\]\\]|\\.)*+)\]"
_GGF_GAME = re.compile(rf"[\s\d\ufeff\"]*+\(;(?P<pairs>(?:\s*+{_GGF_PAIR})*+)\s*+;\)[\s\"]*+")
_GGF_TAGS = {"PC": "Site", "DT": "Date", "PB": "Black", "PW": "White"}

# The count of games, the year and the board's size; then a game's tournament, players, score and moves.
_WTHOR_HEADER, _WTHOR_GAME = struct.Struct("<4xI2xHB3x"), struct.Struct("<3HBx60s")
_WTHOR_SQUARES = {10 * (at // 8 + 1) + at % 8 + 1: name for at, name in enumerate(SQUARES)}


def _record(tags: dict[str, str], moves: Iterable[str]) -> str:
    """A game on one line."""
    values = {name: re.sub(r'["\\]', r"\\\g<0>", value) for name, value in tags.items() if value}
    return " ".join([*(f'[{name} "{value}"]' for name, value in values.items()), *moves, "* "])


def _is_whites_lead(lead: float, fields: dict[str, str], moves: list[str]) -> bool:
    """Edax gives the lead of the side that starts. The discs show it, if the game was played out."""
    with contextlib.suppress(PositionError):
        board = Board(fields.get("BO", "").strip()[1:])
        if not board.turn:
            return False
        for move in list(board.parse_moves("".join(moves))):
            board = board.play(move)
        if board.outcome and ":" not in fields["RE"] and "k" not in fields.get("TY", ""):
            return lead * (board.discs[0] - board.discs[1]) < 0
        return "edax" in fields.get("PC", "").lower()
    return False


def _ggf_result(fields: dict[str, str], moves: list[str]) -> str:
    """Each side's discs, unless komi, a resignation or the clock had a part."""
    if not (found := re.fullmatch(r"([-+]?[0-9]{1,3}(?:\.[0-9]*)?)(:\w*)?", fields.get("RE", "").strip())):
        return fields.get("RE", "")
    lead = float(found[1])
    if _is_whites_lead(lead, fields, moves):
        lead = -lead
    if found[2] or "k" in fields.get("TY", "") or lead not in range(-64, 65, 2):
        return "1-0" if lead > 0 else "0-1" if lead < 0 else "1/2-1/2"
    return f"{32 + lead / 2:.0f}-{32 - lead / 2:.0f}"


def _ggf_game(text: str, place: str) -> str:
    pairs = [(name, re.sub(r"\\([\]\\])", r"\1", value)) for name, value in re.findall(_GGF_PAIR, text)]
    fields = dict(pairs)
    moves = [value.partition("/")[0].strip() for name, value in pairs if name in ("B", "W")]
    if odd := [move for move in moves if not re.fullmatch(r"[a-z][0-9]{1,2}|pa|pass", move, re.IGNORECASE)]:
        raise FileError(f"{place}: this GGF is damaged: {brief(odd[0])} is not a move")
    tags = {tag: fields.get(name, "") for name, tag in _GGF_TAGS.items()}
    board_size, _, squares = fields.get("BO", "8").strip().partition(" ")
    kind = fields.get("TY", "")
    sizes = {board_size, *re.findall(r"^\D*([0-9]+)", kind)} - {"8"}
    if fields.get("GM", "othello").strip().lower() != "othello":
        tags["Variant"] = fields["GM"]
    elif sizes or "a" in kind:
        tags["Variant"] = f"Othello of size {sizes.pop()}" if sizes else "anti-Othello"
    return _record(tags | {"FEN": squares, "Result": _ggf_result(fields, moves)}, moves)


def _from_ggf(path: Path, lines: Iterable[str]) -> Iterator[str]:
    """A line for each line, so that messages have their numbers. What is not GGF stays as it is."""
    unread, first = "", 0
    for number, line in enumerate(lines, 1):
        if not (unread or _GGF_START.match(line)):
            yield line
            continue
        first, unread = first if unread else number, unread + line
        games, at = [], 0
        while ";)" in line and (found := _GGF_GAME.match(unread, at)):
            games.append(_ggf_game(found["pairs"], f"{path}, line {first}"))
            first, at = number, found.end()
        unread = unread[at:]
        if at and "(;" not in unread:
            games, unread = [*games, unread], ""
        if len(unread) > _MAX_GGF_GAME:
            break
        yield "".join(games)
    if unread:
        raise FileError(
            f"{path}, line {first}: this GGF is damaged: a game is (; NAME[value] ... and then ;)"
        )


def _from_digits(path: Path, lines: Iterable[str]) -> Iterator[str]:
    """A board is 64 digits, on one line or several: 0 is white, 1 empty and 2 black. Black is to move."""
    digits, first = "", 0
    for number, line in enumerate(lines, 1):
        row = re.sub(r"[\s,;\ufeff\u200b`]", "", line.partition("#")[0])
        if re.fullmatch(r"([012]{8}){1,8}", row):
            first, digits, line = first if digits else number, digits + row, ""
        elif digits and row:
            break
        if len(digits) == len(SQUARES):
            if "1" in digits[27:29] + digits[35:37]:  # no game has an empty centre
                break
            digits, line = "", digits.translate(str.maketrans("012", "O-X")) + " X"
        yield line
    if digits:
        raise FileError(
            f"{path}, line {first}: a board of digits has 8 rows of 8: 0 for white, 1 for empty, 2 for black"
        )


def _wthor_names(folder: Path, name: str, width: int) -> dict[int, str]:
    """From the list that lies beside the games, if there is one."""
    file = next((file for file in folder.iterdir() if file.name.upper() == name), None)
    data = file.read_bytes()[_WTHOR_HEADER.size :] if file else b""
    names = (data[at : at + width].partition(b"\0")[0] for at in range(0, len(data), width))
    return {number: name.decode("latin-1").strip() for number, name in enumerate(names)}


def _from_wthor(path: Path) -> Iterator[str]:
    damaged = f"{path} is damaged, or is not a WTHOR file of games"
    with path.open("rb") as file:
        header = file.read(_WTHOR_HEADER.size).ljust(_WTHOR_HEADER.size, b"\0")
        count, year, board_size = _WTHOR_HEADER.unpack(header)
        size, expected = path.stat().st_size, _WTHOR_HEADER.size + count * _WTHOR_GAME.size
        if board_size not in (0, 8):  # 0 also stands for 8
            raise FileError(f"{damaged} on 8x8: its board's size is {board_size}")
        if size != expected:
            raise FileError(f"{damaged}: {count:,} games take {expected:,} bytes, and it has {size:,}")
        players = _wthor_names(path.parent, "WTHOR.JOU", 20)
        events = _wthor_names(path.parent, "WTHOR.TRN", 26)
        for number in range(1, count + 1):
            event, black, white, score, codes = _WTHOR_GAME.unpack(file.read(_WTHOR_GAME.size))
            moves = [_WTHOR_SQUARES.get(code, "") for code in codes.rstrip(b"\0")]
            if score > len(SQUARES) or not all(moves):
                raise FileError(f"{damaged}: game {number} has a move or a score that is off the board")
            tags = {"Event": events.get(event, ""), "Date": f"{year}.??.??" if year else ""}
            tags |= {"Black": players.get(black, ""), "White": players.get(white, "")}
            yield _record(tags | {"Result": f"{score}-{len(SQUARES) - score}"}, moves)


def translate(path: Path, lines: Iterable[str]) -> Iterator[str]:
    """WTHOR is known by its ending, and the others by their text."""
    try:
        yield from (
            _from_wthor(path) if path.suffix.lower() == ".wtb" else _from_digits(path, _from_ggf(path, lines))
        )
    except OSError as error:
        raise FileError(f"cannot read {str(error.filename or path)!r}: {error.strerror}") from None
