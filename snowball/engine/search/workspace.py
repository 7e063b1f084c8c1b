"""The memory that searches run in, and the players that are loaded into it."""

from collections.abc import Sequence

import numpy as np
from numba import int64

from snowball.engine.compiled.bits import scramble
from snowball.engine.compiled.kernel import caller, inline, kernel
from snowball.engine.compiled.memory import (
    FLOAT_BYTES,
    Address,
    address_of,
    aligned_zeros,
    clock_address,
    floats,
    ints,
)
from snowball.engine.evaluators.base import LOAD, Evaluator, follow_ties
from snowball.engine.game.encoding import as_children
from snowball.engine.game.interface import Board
from snowball.engine.game.position import CHILD, too_many_moves
from snowball.engine.search import records
from snowball.engine.search.budget import Budget
from snowball.engine.search.catalogue import SEARCHES, find_search
from snowball.engine.search.nodes import NO_MOVE
from snowball.engine.search.noise import MirroredPairs
from snowball.engine.search.records import (
    BAD_VALUE,
    DEEPEST,
    HISTORY_PLACES,
    MAX_PLY,
    TOO_MANY_MOVES,
    PlayerRecord,
    Searcher,
    frame_at,
    player_at,
    run_at,
    searcher_at,
)
from snowball.engine.search.scores import MARGIN, WIN
from snowball.engine.search.settings import DEFAULTS, SETTINGS, as_row
from snowball.errors import KernelError, SettingError

_NOBODY = -1
_LOAD_SEARCHER = int64(int64, int64, int64)
call_load_searcher, _call_load = caller(_LOAD_SEARCHER), caller(LOAD)


@inline
def _load_weights(searcher: Searcher, player: PlayerRecord) -> None:
    memory, template = floats(searcher.memory), floats(player.template)
    sign, done = np.float32(player.sign), 0
    for number in range(player.run_count + 1):
        # Up to each run of weights, and after the last, the memory is the template.
        run, is_run = run_at(player.runs, number), number < player.run_count
        place = run.place if is_run else player.template_floats
        for at in range(done, place):
            ints(searcher.memory)[at] = ints(player.template)[at]
        if not is_run:
            break
        offset, length = FLOAT_BYTES * run.weight, run.length
        weights, done = floats(player.weights + offset), place + length
        if player.sign:
            sigma, noise = floats(player.sigma + offset), floats(player.noise + offset)
            for i in range(length):
                memory[place + i] = template[place + i] + (weights[i] + sign * (sigma[i] * noise[i]))
        else:
            for i in range(length):
                memory[place + i] = template[place + i] + weights[i]
    follow_ties(searcher.memory, player.ties, player.tie_count)
    if player.load:
        _call_load(player.load, (searcher.memory,))


@kernel(_LOAD_SEARCHER)
def load_searcher(address: Address, players: Address, index: int) -> int:
    """Give a searcher a player's weights and search, and have it forget earlier games."""
    searcher, player = searcher_at(address, 0), player_at(players, index)
    # Loading can cost as much as a game. With nothing to derive, it may be a user's code, which can write to
    # its weights.
    if not ((player.load or player.tie_count) and searcher.player == index):
        _load_weights(searcher, player)
    history = ints(searcher.slot_counts)
    for i in range(2 * HISTORY_PLACES):
        history[i] = 0
    for ply in range(MAX_PLY):
        frame_at(searcher.frames, ply).killer = NO_MOVE
    searcher.player, searcher.value, searcher.costly = index, player.value, player.costly
    searcher.bounds = player.bounds
    searcher.depth, searcher.table_shift = player.depth, 63 - player.table_bits
    searcher.choose, searcher.nanoseconds = player.choose, player.nanoseconds
    searcher.node, searcher.node_budget = player.node, player.node_budget
    searcher.values_shift, searcher.settings = 63 - player.values_bits, player.settings
    searcher.salt = scramble(searcher.salt)
    searcher.nodes = searcher.evaluations = searcher.age = 0
    return 0


def bad_value(evaluator: Evaluator, weights: np.ndarray, board: Board) -> KernelError:
    failure = evaluator.failure(board.position, weights)
    return KernelError(f"the evaluator {evaluator}{evaluator.source} {failure}, for {board.fen()}")


class PlayerGroup:
    """Players with one evaluator and budget. A plain number is a depth.

    Each has a row of `weights` and a row of search `settings`, where a single row serves them all.
    `algorithm` names their search; without it, they get the usual one for their budget.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        weights: np.ndarray | MirroredPairs,
        budget: Budget | int,
        settings: np.ndarray | None = None,
        algorithm: str | None = None,
    ) -> None:
        self.settings = np.ascontiguousarray(as_row(DEFAULTS)[None] if settings is None else settings, float)
        self.evaluator = evaluator
        self.budget = budget if isinstance(budget, Budget) else Budget(budget)
        if not self.budget:
            raise SettingError("depth must be given, or else a time or nodes")
        self.algorithm = find_search(algorithm, evaluator, self.budget).name
        if isinstance(weights, MirroredPairs):
            self.weights: np.ndarray | MirroredPairs = weights.checked(evaluator.checked)
        else:
            self.weights = evaluator.checked(weights, dimensions=2)

    def __len__(self) -> int:
        return len(self.weights) * len(self.settings)


class PlayerTable:
    """The groups' players as the kernels read them, numbered in order. It keeps their arrays alive."""

    def __init__(self, groups: Sequence[PlayerGroup]) -> None:
        self.groups = groups
        self.game = groups[0].evaluator.game
        self._noise_tables: list[np.ndarray] = []
        self.players = np.concatenate([self._players(group) for group in groups])

    def _players(self, group: PlayerGroup) -> np.ndarray:
        evaluator, weights, budget = group.evaluator, group.weights, group.budget
        template, rows = evaluator.layout.template, np.zeros(len(group), records.PLAYER_RECORD)
        # At one ply no position comes twice, so a cache of values would only cost.
        rows["value"], rows["costly"] = evaluator.value.address, evaluator.costly and budget.depth != 1
        rows["load"], rows["bounds"] = (
            each.address if each else 0 for each in (evaluator.load, evaluator.bounds)
        )
        rows["template"], rows["template_floats"] = address_of(template), len(template)
        rows["runs"], rows["run_count"] = address_of(evaluator.runs), len(evaluator.runs)
        rows["ties"], rows["tie_count"] = address_of(evaluator.ties), len(evaluator.ties)
        search = SEARCHES[group.algorithm]
        rows["choose"], rows["node"] = search.choose.address, search.node.address if search.node else 0
        rows["depth"] = (budget.depth or DEEPEST) if evaluator.searches else evaluator.fixed_depth
        rows["nanoseconds"], rows["node_budget"] = round(1e9 * (budget.seconds or 0)), budget.nodes or 0
        rows["table_bits"] = bits = search.table_bits(budget)
        rows["values_bits"] = min(bits, search.values_bits)
        rows["tree_bytes"] = search.tree_bytes(budget)
        rows["settings"] = address_of(group.settings) + SETTINGS.itemsize * np.arange(len(group.settings))
        if isinstance(weights, MirroredPairs):
            self._noise_tables.append(weights.table)
            rows["weights"], rows["sigma"] = address_of(weights.mean), address_of(weights.sigma)
            rows["noise"] = address_of(self._noise_tables[-1]) + FLOAT_BYTES * np.repeat(weights.offsets, 2)
            rows["sign"] = np.tile([1, -1], len(weights.offsets))
        else:
            rows["weights"] = address_of(weights) + FLOAT_BYTES * evaluator.size * np.arange(len(weights))
        return rows

    def evaluator_of(self, player: int) -> Evaluator:
        ends = np.cumsum([len(group) for group in self.groups])
        return self.groups[int(np.searchsorted(ends, player, side="right"))].evaluator


class Workspace:
    """One thread's searchers, each large enough for any of a `PlayerTable`'s players."""

    def __init__(self, table: PlayerTable, sides: int, stop: np.ndarray) -> None:
        self.table = table
        self.searchers = aligned_zeros(sides, records.SEARCHER)
        self.searchers["player"] = _NOBODY
        self.searchers["generate"] = table.game.generate.address
        self.searchers["status"] = table.game.status.address
        self.searchers["best_win"] = WIN + table.game.max_margin * MARGIN
        self.searchers["stop"] = address_of(stop)
        self.moves = np.empty((MAX_PLY + 1) * records.MOVES_A_PLY, CHILD)
        self.searchers["moves"] = address_of(self.moves)
        self.seen = np.empty(table.game.quiet_limit + 2, CHILD)
        self.searchers["seen"], self.searchers["quiet_limit"] = address_of(self.seen), table.game.quiet_limit
        self.searchers["clock"] = clock_address()
        start = as_children([table.game.start])
        ranks = np.empty(len(self.moves), np.int64)
        self.searchers["start"], self.searchers["ranks"] = address_of(start), address_of(ranks)
        entries, values = (1 << int(table.players[bits].max()) for bits in ("table_bits", "values_bits"))
        self._arrays = [stop, start, ranks]
        for side in range(sides):
            for name, array in (
                ("memory", aligned_zeros(int(table.players["template_floats"].max()), np.float32)),
                ("frames", aligned_zeros(MAX_PLY + 1, records.FRAME)),
                ("slot_counts", aligned_zeros(2 * HISTORY_PLACES, np.int32)),
                ("drawn_keys", aligned_zeros(len(self.seen), np.int64)),
                ("clock_buffer", aligned_zeros(1, np.int64)),
                ("table", aligned_zeros(entries, records.TABLE_ENTRY)),
                ("histories", aligned_zeros(1 << records.HISTORY_BITS, np.int32)),
                ("values", aligned_zeros(values, records.TABLE_ENTRY)),
                ("tree", aligned_zeros(int(table.players["tree_bytes"].max()), np.uint8)),
            ):
                self._arrays.append(array)
                self.searchers[name][side] = address_of(array)

    @property
    def address(self) -> Address:
        return address_of(self.searchers)

    def raise_any_fault(self) -> None:
        game = self.table.game
        for searcher in self.searchers:
            if searcher["fault"] == TOO_MANY_MOVES:
                raise too_many_moves(game.name)
            if searcher["fault"] == BAD_VALUE:
                position = [searcher[f"fault_{word}"] for word in ("own", "foe", "extra")]
                evaluator = self.table.evaluator_of(searcher["player"])
                memory = next(array for array in self._arrays if address_of(array) == searcher["memory"])
                weights = memory.view(np.float32)[evaluator.layout.places]
                raise bad_value(evaluator, weights, game.board.from_position(position, 0))
