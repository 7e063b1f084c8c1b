"""The records that the search keeps in memory. Python allocates them; kernels only fill them in."""

from snowball.engine.compiled.memory import Address, Int8, Int16, Int32, Record
from snowball.engine.game.position import MAX_MOVES, HasPosition

MAX_PLY = 128
DEEPEST = MAX_PLY - 28  # leaves room to search out captures
MOVE_SLOTS = 1024
HISTORY_PLACES = 1 + MOVE_SLOTS
HISTORY_BITS = 13  # the selective search's histories share this many bits of a hash
MOVES_A_PLY = MAX_MOVES + 10  # room; a power of two would put every ply's list in the same cache sets

# Why a search gave up.
STOPPED = 1
BAD_VALUE = 2
TOO_MANY_MOVES = 3
OUT_OF_BUDGET = 4

EXACT, LOWER_BOUND, UPPER_BOUND = 0, 1, 2
NO_SCORE = -(2**63)


class SearchSetup(Record):
    """How one player searches. `load_searcher` copies these from a player to a searcher."""

    value: Address  # the evaluator's kernel
    bounds: Address  # likewise, or 0
    costly: int  # whether values are cached
    choose: Address  # the search's two kernels
    node: Address
    depth: int
    nanoseconds: int  # for each move; 0 is no limit
    node_budget: int  # likewise
    settings: Address  # of the selective search


class PlayerRecord(SearchSetup):
    """One player. Its weights are `weights[i] + sign × (sigma[i] × noise[i])`, with no noise if sign is 0."""

    template: Address  # with `runs`, the evaluator's `Layout`
    template_floats: int
    runs: Address
    run_count: int
    ties: Address
    tie_count: int
    load: Address  # the evaluator's kernel, or 0
    weights: Address
    noise: Address
    sigma: Address
    sign: int
    table_bits: int
    values_bits: int
    tree_bytes: int


class WeightRun(Record):
    """A row of `Layout.runs`."""

    place: int
    weight: int
    length: int


class Searcher(SearchSetup):
    """One side's search, on one thread."""

    generate: Address
    status: Address
    stop: Address  # a word that another thread sets
    memory: Address  # the evaluator's
    frames: Address
    moves: Address
    slot_counts: Address  # the exact search's history heuristic, by side and move slot
    table: Address  # the transposition table
    values: Address  # the cache of leaf values
    tree: Address  # of the Monte-Carlo search
    lines: Address  # the principal variations, or 0
    player: int
    table_shift: int
    values_shift: int
    salt: int
    only: Address  # the indices of the root moves to search, in rising order
    only_count: int  # 0 for all
    # From here to `drawn_count`, the fields serve the selective search.
    start: Address  # the game's first position
    best_win: int  # the score of a win at once, by the game's largest margin
    swing: float  # the unit of its margins
    age: int  # the searches made in this game
    histories: Address
    ranks: Address  # of each ply's moves
    best: int  # the index of the root's best move so far
    hurry: Address  # a word that another thread sets, or 0
    aim: int  # the nanoseconds that a clock suggests, or 0
    deadline: int
    last_node: int
    clock: Address
    clock_buffer: Address
    seen: Address  # the game's positions since the last progress, with the root at index `quiet`
    quiet: int
    quiet_limit: int
    drawn_keys: Address  # of the positions that have stood twice
    drawn_count: int
    nodes: int
    evaluations: int
    score: int
    finished_depth: int
    fault: int  # why the search gave up, or 0; a bad value's position follows
    fault_own: int
    fault_foe: int
    fault_extra: int


class Frame(Record):
    """What a search keeps for each ply."""

    killer: int  # a move, or in the exact search its slot
    key: int
    quiet: int  # plies since the last progress


class TableEntry(Record):
    """One entry of a transposition table or of a cache of values."""

    check: int  # the position's key, salted
    score: Int32
    slot: Int16
    depth: Int8
    bound: Int8


# How a game ended. Only an outside player can forfeit.
ENDINGS = ("rules", "repetition", "lack of progress", "ply cap", "forfeit")
BY_RULES, BY_REPETITION, BY_NO_PROGRESS, BY_PLY_CAP, BY_FORFEIT = range(len(ENDINGS))


class Fixture(HasPosition):
    """One game: who plays it from where, and how it went."""

    first: int
    second: int
    seed: int
    result: int  # 1, 0 or -1 for `first`
    plies: int
    nodes: int
    evaluations: int
    ending: int  # an index of ENDINGS
    last_own: int  # the final position, seen by the side then to move
    last_foe: int
    last_extra: int
    first_nanoseconds: int  # of thinking in the whole game; 0 unless the batch is timed
    second_nanoseconds: int


class Step(HasPosition):
    code: int  # of the move that a recorded game played here
    score: int  # NO_SCORE if there was no search


PLAYER_RECORD, player_at = PlayerRecord.dtype(), PlayerRecord.view()
run_at = WeightRun.view()
SEARCHER, searcher_at = Searcher.dtype(), Searcher.view()
FRAME, frame_at = Frame.dtype(), Frame.view()
TABLE_ENTRY, entry_at = TableEntry.dtype(), TableEntry.view()
FIXTURE, fixture_at = Fixture.dtype(), Fixture.view()
STEP, step_at = Step.dtype(), Step.view()
