"""Play checkers as the engine of the original Snowball's file protocol."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from snowball.app.cli.options import PLAYER_HELP, add_budget
from snowball.errors import SettingError

if TYPE_CHECKING:
    from snowball.players.analysis import Analysis

_DEFAULT_SECONDS = 1.0


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("player", nargs="?", metavar="PLAYER", help=PLAYER_HELP)
    add("--comm", default="comm", metavar="DIR", help="the folder shared with the interface (default: comm)")
    add_budget(parser)
    add("--stay", action="store_true", help="when a game ends, wait for the next")


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _statistics(analysis: Analysis) -> str:
    from snowball.players.analysis import score_text

    speed = analysis.evaluations / analysis.seconds if analysis.seconds else 0
    return (
        f"{analysis.move}: score {score_text(analysis.score, analysis.plies_to_end)}, "
        f"{analysis.evaluations:,} boards evaluated, {analysis.seconds:.3f} s, {speed:,.0f} boards/s"
    )


def run(options: Namespace) -> None:
    from snowball.checkers import GAME, Board
    from snowball.checkers.protocol.comm import Comm
    from snowball.checkers.protocol.digits import COLOURS
    from snowball.checkers.protocol.engine_side import play_game
    from snowball.engine.game.interface import Move
    from snowball.players.specs import OtherGame, default_player, load_player

    comm, seconds = Comm(options.comm), options.seconds
    if options.depth is None and seconds is None and options.nodes is None:
        seconds = _DEFAULT_SECONDS
    spec = default_player(GAME) if options.player is None else options.player
    try:
        player = load_player(spec, options.depth, GAME, seconds=seconds, nodes=options.nodes)
    except OtherGame as error:
        raise SettingError(error.reason) from None
    # Compile before the handshake, so that the first move takes no longer than the others.
    player.with_depth(1).analyse(Board())

    def choose(board: Board) -> Move:
        analysis = player.analyse(board)
        print(_statistics(analysis), flush=True)
        return analysis.move

    while True:
        outcome = play_game(comm, choose, _say).outcome
        winner = outcome and outcome.winner
        print(f"{COLOURS[GAME.sides.index(winner)].capitalize()} wins" if winner else outcome, flush=True)
        if not options.stay:
            return
