"""How often a player's move keeps the value of the game."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from morris.formulas import morris_game_of
from morris.game import GAME, game_on, geometry_of
from morris.heuristics import PHASES
from morris.indexing import Shape, piece_counts
from morris.tablebase import MERITS, RatedMoves, Tables, entries_of, largest_solved, moves_of, tables_folder
from snowball.contests.statistics import score_interval
from snowball.engine.arena.batches import play_games, schedule
from snowball.engine.game.interface import Game
from snowball.engine.search.budget import Budget
from snowball.errors import Forfeit, SettingError, brief, whole_number
from snowball.players.player import Player, group_of
from snowball.players.specs import Contestant, load_contestant, own_budget
from snowball.support import tabular
from snowball.support.limits import MAX_SEED
from snowball.support.progress import Progress
from snowball.support.streams import stream

DEFAULT_POSITIONS, MAX_POSITIONS = 1_000, 20_000
_GAMES_FOR_EACH, _PLIES, _SLIPS = 8, 70, 0.1
_CODES = 1 << 15


def _pick(moves: RatedMoves, priorities: np.ndarray) -> np.ndarray:
    """The index of each parent's move with the highest priority."""
    order = np.lexsort((-priorities, moves.parents))
    return order[np.diff(moves.parents[order], prepend=-1) > 0]


def _phases_and_pieces(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each position's phase, and its pieces on the board."""
    own, foe, to_place = piece_counts(positions)
    return np.where(to_place > 0, 0, np.where(np.minimum(own, foe) > 3, 1, 2)), own + foe


def _keeps_value(tables: Tables, positions: np.ndarray, moves: RatedMoves) -> np.ndarray:
    return np.sign(moves.entries) == np.sign(entries_of(tables, positions))[moves.parents]


def _decisive_positions(tables: Tables, games: int, random: np.random.Generator) -> np.ndarray:
    """Rows of a game's number, the ply and the position, from games of best moves with some slips."""
    hands = Shape(0, 0, 2 * largest_solved(tables.folder, tables.board)).hands
    numbers, positions, found = np.arange(games), np.tile([0, 0, hands], (games, 1)), []
    for ply in range(_PLIES):
        moves = moves_of(game_on(tables.board), tables, positions)
        decisive = np.unique(moves.parents[~_keeps_value(tables, positions, moves)])
        found.append(np.column_stack([numbers, np.full(len(numbers), ply), positions])[decisive])
        careful = random.random(len(positions)) >= _SLIPS
        merits = np.where(careful[moves.parents], MERITS[moves.entries], 0)
        chosen = _pick(moves, merits + random.random(len(merits)))
        numbers, positions = numbers[moves.parents[chosen]], moves.children[chosen]
    return np.concatenate(found)


@dataclass(frozen=True, eq=False)
class Exam:
    """Decisive positions: in each, some move keeps the value and some move gives it away."""

    positions: np.ndarray
    turns: np.ndarray
    phases: np.ndarray
    pieces: np.ndarray
    seed: int
    _good_moves: np.ndarray
    game: Game

    @classmethod
    def draw(cls, positions: int, seed: int, game: Game = GAME) -> "Exam":
        """Up to `positions` for each phase and piece count, no two from one game or mirror images."""
        positions = whole_number("positions", positions, 1, MAX_POSITIONS)
        seed = whole_number("seed", seed, 0, MAX_SEED)
        tables, random = Tables(board=geometry_of(game)), stream(seed, "exam")
        rows = random.permutation(_decisive_positions(tables, _GAMES_FOR_EACH * positions, random))
        if not len(rows):
            raise SettingError("so few games met no decisive position: ask for more positions")
        assert game.canonical
        # Each row is packed into one number, for np.unique to find its first appearance.
        forms = game.canonical(rows[:, 2:]) @ [1 << (8 + tables.board.size), 1 << 8, 1]
        rows = rows[np.sort(np.unique(forms, return_index=True)[1])]
        groups = np.dot([32, 1], _phases_and_pieces(rows[:, 2:]))
        kept = np.unique(rows[:, 0] * 128 + groups, return_index=True)[1]
        rows = np.concatenate([rows[kept[groups[kept] == group][:positions]] for group in np.unique(groups)])
        chosen = np.ascontiguousarray(rows[:, 2:])
        moves = moves_of(game, tables, chosen)
        good_moves = (moves.parents * _CODES + moves.codes)[_keeps_value(tables, chosen, moves)]
        return cls(chosen, rows[:, 1] % 2, *_phases_and_pieces(chosen), seed, good_moves, game)

    def _outside_answer(self, player: Any, index: int) -> int:
        board = self.game.board.from_position(self.positions[index], int(self.turns[index]))
        try:
            player.begin_game(board)
            return player.choose(board).code
        except Forfeit as reason:
            raise SettingError(f"{player} gave no move in {board.fen()}: {reason}") from None
        finally:
            player.end_game(board)

    def marks(self, player: Contestant, threads: int | None = None) -> np.ndarray:
        """For each position, whether the player's move keeps the value."""
        numbers = np.arange(len(self.positions))
        if isinstance(player, Player):
            seeds = stream(self.seed, "ties").integers(2**63, size=len(numbers))
            fixtures = schedule(0, 0, self.positions, seeds)
            played = play_games([group_of(player)], fixtures, max_plies=1, threads=threads, record=True)
            assert played.steps is not None
            codes = played.steps["code"]
        else:
            codes = np.array([self._outside_answer(player, index) for index in numbers.tolist()])
        return np.isin(numbers * _CODES + codes, self._good_moves)

    def groups(self) -> Iterator[tuple[str, int | None, np.ndarray]]:
        """The phase, piece count and members of each group: all, then each phase whole and in its parts."""
        yield "all", None, np.ones(len(self.positions), bool)
        for phase in np.unique(self.phases):
            members = self.phases == phase
            yield PHASES[phase], None, members
            for pieces in np.unique(self.pieces[members]).tolist():
                yield PHASES[phase], pieces, members & (self.pieces == pieces)


@dataclass(frozen=True, repr=False)
class Grades:
    """`table` has a row for each player, phase and piece count. A row whose `pieces` is None sums a phase.
    `pieces_a_side` is that of the largest game that is solved, from which the positions come."""

    table: dict[str, list[Any]]
    pieces_a_side: int
    _is_whole_game: bool = True

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return tabular.records(self.table)

    def to_dict(self) -> dict[str, Any]:
        return {"pieces_a_side": self.pieces_a_side, "grades": list(self)}

    def _title(self) -> str:
        smaller = f"In the game of {self.pieces_a_side} pieces a side, the largest that is solved. "
        title = "Decisive positions in which the move keeps the value, with 95% intervals"
        return title if self._is_whole_game else smaller + title

    def _rows(self) -> list[list[str]]:
        lines: dict[tuple[str, str, str], list[str]] = {}
        for row in self:
            pieces = "all" if row["pieces"] is None else str(row["pieces"])
            label = row["phase"], pieces, str(row["positions"])
            lines.setdefault(label, []).append(f"{row['share']:.1%} ({row['low']:.1%}–{row['high']:.1%})")
        heading = ["phase", "pieces", "positions", *dict.fromkeys(self.table["player"])]
        return [heading, *([*label, *cells] for label, cells in lines.items())]

    def __repr__(self) -> str:
        return f"{self._title()}\n{tabular.as_text(self._rows())}"

    def _repr_html_(self) -> str:
        return tabular.as_html(self._title(), self._rows())


def _players(player: object, depths: Iterable[int] | None, game: Game) -> dict[str, Contestant]:
    """By name, as a player that ignores its depth is marked only once."""
    if depths is None:
        budgets = [Budget()]
    elif isinstance(depths, str) or not isinstance(depths, Iterable):
        raise SettingError(f"depths is a list of depths, such as [2, 4], not {brief(depths)}")
    elif not (budgets := [Budget(depth) for depth in depths]):
        raise SettingError("depths is empty: list some, such as [2, 4], or leave it out")
    elif isinstance(player, str) and own_budget(player)[1]:
        raise SettingError(f"{brief(player)} has a limit of its own: leave out either that or the depths")
    return {str(player): player for player in (load_contestant(player, game, each) for each in budgets)}


def grade(
    player: object,
    depths: Iterable[int] | None = None,
    *,
    positions: int = DEFAULT_POSITIONS,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
    game: object = None,
) -> Grades:
    """Mark a player, at its own limits or at each of `depths`, on up to `positions` decisive positions for
    each phase and number of pieces on the board. It needs the tables of `solve`.

    `game` names the board, as for `game_on`. A saved player knows its own.
    """
    game = morris_game_of(player) if game is None else game_on(game)
    distinct, board = _players(player, depths, game), geometry_of(game)
    exam, rows = Exam.draw(positions, seed, game), []
    with Progress(len(distinct), "depths", shown=progress) as bar:
        for done, (name, player) in enumerate(distinct.items(), 1):
            marks = exam.marks(player, threads).astype(float)
            depth = player.depth if isinstance(player, Player) and player.evaluator.searches else None
            for phase, pieces, members in exam.groups():
                own = marks[members]
                rows.append((name, depth, phase, pieces, len(own), float(own.mean()), *score_interval(own)))
            bar.show(done)
    names = ("player", "depth", "phase", "pieces", "positions", "share", "low", "high")
    table = {name: list(column) for name, column in zip(names, zip(*rows, strict=True), strict=True)}
    solved = largest_solved(tables_folder(board), board)
    return Grades(table, solved, solved == board.pieces)
