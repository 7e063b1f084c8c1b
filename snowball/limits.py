"""Defaults, and sizes past which input is refused. Kernels check no bounds, so the doors check these."""

DEFAULT_DEPTH = 4
DEFAULT_GAMES = 432

MAX_DEPTH = 24
MAX_PERFT_DEPTH = 16
MAX_GAME_PLIES = 2_000
MAX_GAMES = 1_000_000
MAX_THREADS = 1_024
MAX_SEED = 2**63 - 1
MAX_GENERATIONS = 999_999
MAX_POPULATION = 10_000
MAX_WEIGHTS = 2_000_000
MAX_POPULATION_WEIGHTS = 100_000_000
MAX_WEIGHT_SIZE = 1e6  # keeps every built-in network's sums finite
MAX_TEXT_BYTES = 1_000_000
MAX_ARCHIVE_BYTES = 2_000_000_000
