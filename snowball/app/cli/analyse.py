"""Give the best move, score and line for a position, or annotate games."""

from __future__ import annotations

import itertools
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from snowball.app.cli.options import PLAYER_HELP, add_budget, add_game, add_json, print_json
from snowball.engine.search.budget import Budget
from snowball.errors import FileError, SettingError, whole_number
from snowball.support.limits import DEFAULT_ANALYSIS_DEPTH

if TYPE_CHECKING:
    from snowball.engine.game.transcript import Transcript
    from snowball.players.player import Player


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "subject",
        nargs="?",
        metavar="FEN|FILE",
        help="a position in quotes, or a file of games or FENs (default: the start)",
    )
    add("--player", metavar="PLAYER", help=PLAYER_HELP)
    add_budget(parser, f"{DEFAULT_ANALYSIS_DEPTH} plies")
    add("--number", type=int, metavar="N", help="only the file's Nth game")
    add("--out", metavar="FILE", help="write the annotated games here")
    add_game(parser)
    add_json(parser)


def _annotated(player: Player, options: Namespace) -> Iterator[Transcript]:
    """A record with no moves gets the best line from its position as a comment."""
    from snowball.contests.books import read_games
    from snowball.players.annotation import analyse

    games = read_games(player.game, options.subject)
    if options.number is not None:
        number = whole_number("--number", options.number, 1, 10**9)
        games = itertools.islice(games, number - 1, number)
    game = None
    for game in games:
        options.faults += len(game.errors)
        for problem in (*game.errors, *game.warnings):
            print(f"snowball: {options.subject}: {problem}", file=sys.stderr)
        if game.errors and not game.moves:
            continue
        if game.moves or not game.start.legal_moves:
            yield analyse(game, player, progress=True)
        else:
            found = player.analyse(game.start)
            finding = f"{found.verdict}: {' '.join(map(str, found.line))}"
            yield replace(game, comments={0: f"{finding}. {game.comments.get(0, '')}".removesuffix(". ")})
    if game is None:
        raise FileError(f"{options.subject} has no game {options.number or ''}".strip())


def _annotate_file(player: Player, options: Namespace) -> None:
    from snowball.app.cli.inputs import check_outputs
    from snowball.engine.game.transcript import write_transcripts

    check_outputs([options.out], [options.player or player.name], options.subject, options)
    options.faults = 0
    if options.out:
        write_transcripts(options.out, _annotated(player, options))
    elif options.json:
        print_json({"games": [_as_dict(game) for game in _annotated(player, options)]})
    else:
        for game in _annotated(player, options):
            print(str(game).rstrip(), end="\n\n", flush=True)
    if options.faults:
        raise FileError(
            f"{options.subject} has faults: those games are annotated only as far as they are legal"
        )


def _as_dict(game: Transcript) -> dict[str, object]:
    moves, errors = [str(move) for move in game.moves], [str(fault) for fault in game.errors]
    return {
        "tags": game.tags,
        "fen": game.start.fen(),
        "moves": moves,
        "comments": game.comments,
        "errors": errors,
        "warnings": [str(warning) for warning in game.warnings],
    }


def run(options: Namespace) -> None:
    from snowball.players.annotation import analyst

    budget = Budget(options.depth, options.seconds, options.nodes)
    player, subject = analyst(options.player, budget, options.game), options.subject
    if subject and (os.path.exists(subject) or re.search(r"\.[a-z]{2,4}$", subject, re.IGNORECASE)):
        _annotate_file(player, options)
    elif options.number is not None or options.out:
        raise SettingError("--number and --out are for a file of games")
    elif options.json:
        print_json(player.analyse(player.game.board(subject)).to_dict() | {"player": str(player)})
    else:
        print(player.analyse(player.game.board(subject)))
