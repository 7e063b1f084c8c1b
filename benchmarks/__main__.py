import argparse
import importlib
import platform

from snowball.engine.compiled.threads import thread_count
from snowball.players.runs.writer import versions

NAMES = (
    "time_to_strength",
    "games",
    "othello",
    "pgx",
    "cores",
    "overhead",
    "scaling",
    "cluster",
    "kills",
    "startup",
    "morris_programs",
    "own_evaluator",
    "pairings",
    "opening_a_run",
    "resuming",
    "tournament",
    "pdn",
    "deepening",
    "endings",
    "graph",
    "mcts",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)} (default: all)")
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"no benchmark is called {unknown.pop()}")
    print(f"{platform.machine()}, {thread_count(None)} cores, {versions()}")
    for name in names:
        module = importlib.import_module(f"benchmarks.{name}")
        print(f"\n{name}: {module.__doc__}", flush=True)
        module.main()


if __name__ == "__main__":
    main()
