"""Play on a board in the browser, or watch two engines."""

import sys
import threading
import time
from argparse import ArgumentParser, Namespace

from snowball.app.cli.options import PLAYER_HELP, add_budget, add_game
from snowball.engine.search.budget import Budget

_USUAL_PORT = 8732
_OUTSIDE_SECONDS = 600


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("players", nargs="*", metavar="PLAYER", help=PLAYER_HELP)
    add_game(parser)
    add_budget(parser, "a stored player's own, or 1 s a move")
    add(
        "--mode",
        choices=("person", "people", "engines"),
        default="person",
        help="the first game: a person against the first player (default), two people, or two players",
    )
    add("--fen", help="the first game's position")
    add(
        "--comm",
        metavar="DIR",
        help="also offer the program that speaks checkers' file protocol in this folder",
    )
    add("--port", type=int, metavar="P", help=f"default: {_USUAL_PORT}, or a free one if that is taken")
    add("--no-browser", action="store_true", help="only print the address")


def run(options: Namespace) -> None:
    import webbrowser

    from snowball.app.web.history import History
    from snowball.app.web.roster import Roster
    from snowball.app.web.server import listen, serving
    from snowball.app.web.table import Table
    from snowball.checkers import FilePlayer
    from snowball.engine.game.guide import diagram_of
    from snowball.players.player import Player, compile_search
    from snowball.players.runs.folder import DEFAULT_PARENT

    budget = Budget(options.depth, options.seconds, options.nodes)
    extras = [] if options.comm is None else [FilePlayer(options.comm, timeout=_OUTSIDE_SECONDS)]
    roster = Roster(options.players, budget, DEFAULT_PARENT, extras, options.game)
    history = History.starting(options.fen, roster.game)
    diagram_of(history.board)  # a game with no picture is refused here, and not by a blank page
    second = 1 if len(options.players) > 1 or extras else 0
    indices = {"person": (None, 0), "people": (None, None), "engines": (0, second)}[options.mode]
    table = Table(history, [roster.seat({"player": index}) for index in indices])
    with listen(_USUAL_PORT if options.port is None else options.port, options.port is None) as listener:
        # Compiling now keeps the first moves on time.
        for index in {0, second}:
            if isinstance(player := roster.seat({"player": index}).player, Player):
                compile_search(player, roster.game.board())
        with serving(table, roster, listener) as address:
            print(address, flush=True)
            print("The board is at that address. Ctrl-C stops it.", file=sys.stderr)
            if not options.no_browser:
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            while True:
                time.sleep(3_600)  # unlike a lock's wait, Ctrl-C ends this on every system
