"""Give the best moves of a position, or mark the mistakes in games."""

from __future__ import annotations

import itertools
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from snowball.app.cli.options import PLAYER_HELP, add_budget, add_game, add_json, print_json
from snowball.engine.search.budget import Budget
from snowball.errors import FileError, SettingError, whole_number
from snowball.support.console import take_time
from snowball.support.files.outputs import check_replaceable, check_writable
from snowball.support.files.text import read_lines, user_path
from snowball.support.limits import DEFAULT_ANALYSIS_DEPTH, MAX_BEST_MOVES

if TYPE_CHECKING:
    from snowball.engine.game.transcript import Transcript
    from snowball.players.player import Player
    from snowball.players.review import Review

_HEADER_LINES = 20


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "subject",
        nargs="?",
        metavar="FEN|FILE",
        help="a position in quotes, or a file of games or FENs (default: the start)",
    )
    add("--player", metavar="PLAYER", help=PLAYER_HELP)
    add_budget(parser, f"a stored player's own, or {DEFAULT_ANALYSIS_DEPTH} plies")
    add("--best", type=int, default=1, metavar="N", help="give the best N moves (default: 1)")
    add("--number", type=int, metavar="N", help="only the file's Nth game")
    add("--out", metavar="FILE", help="write the annotated games here")
    add_game(parser)
    add_json(parser)


def _annotated(player: Player, options: Namespace) -> Iterator[tuple[int, Review]]:
    """Each game, with its number in the file."""
    from snowball.contests.books import read_games
    from snowball.players.review import analyse

    games: Iterator[tuple[int, Transcript]] = enumerate(read_games(player.game, options.subject), 1)
    if options.number is not None:
        number = whole_number("--number", options.number, 1, 10**9)
        games = itertools.islice(games, number - 1, number)
    game = None
    for number, game in games:
        options.faults += len(game.errors)
        for problem in (*game.errors, *game.warnings):
            print(f"snowball: {options.subject}: {problem}", file=sys.stderr)
        if game.moves or not game.errors:
            yield number, analyse(game, player, best=options.best, progress=True)
    if game is None:
        raise FileError(f"{options.subject} has no game {options.number or ''}".strip())


def _until_stopped(games: Iterator[tuple[int, Review]], options: Namespace) -> Iterator[tuple[int, Review]]:
    """Ctrl-C or an error only ends the list, so that finished games are written. It is `options.stop`."""
    yield from itertools.islice(games, 1)  # with none finished, no file is replaced
    try:
        yield from games
    except (KeyboardInterrupt, Exception) as stop:
        take_time()
        options.stop = stop


def _summed_up(games: Iterable[tuple[int, Review]]) -> Iterator[Review]:
    """A summary follows each game, on standard error, so that standard output holds only PDN."""
    for number, game in games:
        yield game
        if game.choices:
            print(f"game {number}\n{game.report()}\n", file=sys.stderr)


def _annotate_file(player: Player, options: Namespace) -> None:
    from snowball.engine.game.transcript import write_transcripts

    check_writable([options.out], [user_path(options.subject)])
    check_replaceable(options.out, "an earlier analysis", r'(?:\[.*\n)*\[Annotator "Snowball')
    options.faults, options.stop = 0, None
    games = _until_stopped(_annotated(player, options), options)
    if options.json:
        reviews = [game for _, game in games]
        if options.out:
            write_transcripts(options.out, reviews)
        print_json({"games": [_as_dict(game) for game in reviews]})
    elif options.out:
        write_transcripts(options.out, _summed_up(games))
    else:
        for game in _summed_up(games):
            print(str(game).rstrip(), end="\n\n", flush=True)
    if options.stop:
        raise options.stop
    if options.faults:
        raise FileError(
            f"{options.subject} has faults: those games are annotated only as far as they are legal"
        )


def _as_dict(game: Review) -> dict[str, object]:
    moves, errors = [str(move) for move in game.moves], [str(fault) for fault in game.errors]
    return {
        "tags": game.tags,
        "fen": game.start.fen(),
        "moves": moves,
        "comments": game.comments,
        "marks": game.marks,
        "choices": game.choices,
        "summary": game.summary,
        "errors": errors,
        "warnings": [str(warning) for warning in game.warnings],
    }


def _game_of(subject: str | None) -> str | None:
    """The game that a file's format, or its first record, names."""
    if not (subject and os.path.isfile(subject)):
        return None
    if subject.lower().endswith(".wtb"):
        return "othello"
    header = "\n".join(itertools.islice(filter(str.strip, read_lines(subject)), _HEADER_LINES))
    if re.search(r"\bGM\[othello\]", header, re.IGNORECASE):
        return "othello"
    if not (variant := re.search(r"\[\s*variant\s*\W(.*?)\W\s*\]", header, re.IGNORECASE)):
        return None
    if re.fullmatch(r"morris[-\w]*", named := variant[1].strip().lower()):
        return named
    # Nine Men's Morris has many names, and its reader refuses the others of its family by theirs.
    return "morris-nine" if re.search("morris|mill|m(?:ü|ue?)hle|merr?[ei]l|morabaraba", named) else None


def run(options: Namespace) -> None:
    from snowball.players.review import analyse, analyst
    from snowball.players.specs import own_game

    whole_number("--best", options.best, 1, MAX_BEST_MOVES)
    budget = Budget(options.depth, options.seconds, options.nodes)
    subject = options.subject
    game = options.game or (None if own_game(options.player) else _game_of(subject))
    player = analyst(options.player, budget, game)
    if subject and (os.path.exists(subject) or re.search(r"\.[a-z]{2,4}$", subject, re.IGNORECASE)):
        _annotate_file(player, options)
    elif options.number is not None or options.out:
        raise SettingError("--number and --out are for a file of games")
    else:
        found = analyse(player.game.board(subject), player, best=options.best)
        if options.json:
            print_json(found.to_dict() | {"player": str(player)})
        else:
            print(found)
