"""Play checkers as an engine, by the original Snowball's file protocol or by Hub."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from argparse import ArgumentParser, Namespace

import snowball
from snowball.app.cli.options import PLAYER_HELP, add_budget
from snowball.engine.search.budget import Budget
from snowball.errors import SettingError

_USUAL_BUDGET = Budget(seconds=1)
_HUB_LONG_MOVE_SECONDS = 2.0  # sets the size of the table, as a client's levels are not yet known


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("player", nargs="?", metavar="PLAYER", help=PLAYER_HELP)
    protocol = parser.add_mutually_exclusive_group().add_argument
    protocol("--comm", default="comm", metavar="DIR", help="shared with the interface (default: comm)")
    protocol("--hub", action="store_true", help="speak Hub, on standard input and output")
    add_budget(parser, "a stored player's own, or 1 s a move")
    add("--stay", action="store_true", help="when a game ends, wait for the next; not for --hub")


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _statistics(analysis: snowball.Analysis) -> str:
    from snowball.players.analysis import score_text

    speed = analysis.evaluations / analysis.seconds if analysis.seconds else 0
    return (
        f"{analysis.move}: score {score_text(analysis.score, analysis.plies_to_end)}, "
        f"{analysis.evaluations:,} boards evaluated, {analysis.seconds:.3f} s, {speed:,.0f} boards/s"
    )


def _player(options: Namespace) -> snowball.Player:
    from snowball.checkers import GAME
    from snowball.players.specs import OtherGame, default_player, load_searcher

    spec = default_player(GAME) if options.player is None else options.player
    try:
        return load_searcher(spec, GAME, Budget(options.depth, options.seconds, options.nodes), _USUAL_BUDGET)
    except OtherGame as error:
        raise SettingError(error.reason) from None


def _speak_hub(options: Namespace) -> None:
    from snowball.checkers.hub.engine import HubEngine
    from snowball.engine.search.engine import Engine
    from snowball.players.player import group_of
    from snowball.players.specs import own_budget

    most = own_budget(options.player or "")[1] or Budget(options.depth, options.seconds, options.nodes)
    output, lines = sys.stdout, (line.decode("utf-8-sig", "replace") for line in sys.stdin.buffer)
    # Clients read both outputs as protocol, so the notice of compiling and a user's prints go nowhere.
    with (
        open(os.devnull, "w", encoding="utf-8") as nowhere,
        contextlib.redirect_stdout(nowhere),
        contextlib.redirect_stderr(nowhere),
    ):
        group = group_of(_player(options).with_budget(seconds=_HUB_LONG_MOVE_SECONDS))
        HubEngine(lambda: Engine(group), most, output).serve(lines)


def _share_files(options: Namespace) -> None:
    from snowball.checkers import GAME, Board
    from snowball.checkers.protocol.comm import COLOURS, Comm
    from snowball.checkers.protocol.engine import play_game
    from snowball.players.player import EnginePlayer, compile_search

    comm, player = Comm(options.comm), _player(options)
    # Compile before the handshake, so that the first move takes no longer than the others.
    compile_search(player, Board())

    def choose(engine: EnginePlayer, board: Board) -> snowball.Move:
        analysis = engine.analyse(board)
        print(_statistics(analysis), flush=True)
        return analysis.move

    while True:
        outcome = play_game(comm, lambda: functools.partial(choose, EnginePlayer(player)), _say).outcome
        winner = outcome and outcome.winner
        print(f"{COLOURS[GAME.sides.index(winner)].capitalize()} wins" if winner else outcome, flush=True)
        if not options.stay:
            return


def run(options: Namespace) -> None:
    if options.hub and options.stay:
        raise SettingError("--stay is for the file protocol: with --hub, the client says when to quit")
    (_speak_hub if options.hub else _share_files)(options)
