"""`snowball perft` and `snowball bench`, which check the rules and the search by counting."""

from argparse import ArgumentParser, Namespace

from snowball.app.cli.options import add_game, add_json, add_threads, print_json


def configure_perft(parser: ArgumentParser) -> None:
    parser.add_argument("depth", type=int, metavar="DEPTH", help="plies")
    parser.add_argument("--fen", help="the position (default: the start)")
    parser.add_argument("--divide", action="store_true", help="first list the count after each move")
    add_game(parser)
    add_json(parser)


def run_perft(options: Namespace) -> None:
    """Count the move sequences of a given length, to check the rules."""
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


def configure_bench(parser: ArgumentParser) -> None:
    add_game(parser)
    add_threads(parser, default="1")
    add_json(parser)
    parser.set_defaults(threads=1)


def run_bench(options: Namespace) -> None:
    """Time fixed games with each evaluator. The last line is a node count that pins the search."""
    from snowball.engine.arena.bench import DEPTH, bench
    from snowball.engine.evaluators.catalogue import DEFAULT_GAME, evaluator_kinds, find_game, make_evaluator
    from snowball.engine.evaluators.graph import Graph

    game = find_game(options.game or DEFAULT_GAME)
    # A graph takes no arbitrary weights, and its speed is that of its shape.
    evaluators = [
        make_evaluator(game, kind) for kind, make in evaluator_kinds(game).items() if make is not Graph
    ]
    results = {each.kind: bench(each, options.threads) for each in evaluators if each.searches}
    # Material's sums are exact, so its count is the same on every CPU.
    signature = results["material"].nodes
    if options.json:
        rows = {kind: result._asdict() for kind, result in results.items()}
        print_json({"depth": DEPTH, "threads": options.threads, "evaluators": rows, "signature": signature})
        return
    print(f"{f'{DEPTH}-ply games':<14}{'games/s':>10}{'moves/s':>12}{'nodes/s':>14}{'evaluations/s':>15}")
    for kind, result in results.items():
        games, moves, nodes, evaluations = (count / result.seconds for count in result[:4])
        print(f"{kind:<14}{games:>10,.0f}{moves:>12,.0f}{nodes:>14,.0f}{evaluations:>15,.0f}")
    print(f"Nodes searched by material: {signature}")
