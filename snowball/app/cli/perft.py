"""Count the move sequences of a given length, to check the rules."""

from argparse import ArgumentParser, Namespace

from snowball.app.cli.options import add_game, add_json, print_json


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("depth", type=int, metavar="DEPTH", help="plies")
    parser.add_argument("--fen", help="the position (default: the start)")
    parser.add_argument("--divide", action="store_true", help="first list the count after each move")
    add_game(parser)
    add_json(parser)


def run(options: Namespace) -> None:
    from snowball.engine.evaluators.catalogue import DEFAULT_GAME, find_game
    from snowball.engine.game.perft import perft

    board = find_game(options.game or DEFAULT_GAME).board(options.fen)
    count = perft(board, options.depth)
    moves = board.legal_moves if options.divide and options.depth else []
    divided = {str(move): perft(board.play(move), options.depth - 1) for move in moves}
    if options.json:
        table = {"fen": board.fen(), "depth": options.depth, "count": count}
        print_json(table | {"moves": divided} if options.divide else table)
    else:
        print(*(f"{move} {leaves}" for move, leaves in divided.items()), count, sep="\n")
