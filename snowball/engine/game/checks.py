"""Finding the mistakes in a game by playing it at random.

Each would hang a kernel, crash it, or falsify a score or a record, so the game is refused.
"""

import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import float32, int64

from snowball.engine.compiled.diagnosis import raised
from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import Address, address_of, words
from snowball.engine.game.geometry import check_symmetries
from snowball.engine.game.plain import MAX_STEPS, Endless, MoveList, PlainRules, Word
from snowball.engine.game.position import (
    DRAWN,
    FORCING,
    LOST,
    MAX_MOVES,
    QUIET,
    WON,
    Position,
    call_generate,
    call_inputs,
    call_measure,
    call_phase,
    call_status,
    final_status,
    margin_in,
    too_many_moves,
)
from snowball.errors import KernelError, SettingError, brief, whole_number
from snowball.support.limits import MAX_GAMES, MAX_SEED

Game = Any  # its class is defined above this module, as it checks itself on first use

_PLIES = 200
_QUICK_GAMES, _QUICK_POSITIONS, _QUICK_STEPS = 20, 500, 100_000
_REPEATS = 4  # of each question, to see that chance has no part in the answer
_REPEATS_IN_DOUBT = 64  # to rule out chance before blaming the compiler
_FORCED_LINES = 10**12
_UNWRITTEN = -0x5555555555555555
_SIGNED = (
    "if it loops over bits: words are signed, so >> copies the top bit down, and kit.shift_right does not"
)


class Answers(NamedTuple):
    """What the rules say of a position. Where the game has ended, only `status` is asked."""

    status: int
    inputs: int = 0
    phase: int = 0
    generate: tuple[list[int], ...] = ()


@kernel(int64(int64, int64, int64, int64, int64, int64))
def _ask_all(
    generate: Address, status: Address, inputs: Address, phase: Address, sheet: Address, moves: Address
) -> int:
    """`sheet` holds the position, and gets the status, the two words of inputs and the phase after it."""
    cells = words(sheet)
    position = Position(cells[0], cells[1], cells[2])
    cells[3] = call_status(status, (position,))
    if cells[3] >= LOST:
        return 0
    cells[4], cells[5] = call_inputs(inputs, (position,))
    cells[6] = call_phase(phase, (position,))
    return call_generate(generate, (position, moves))


@kernel(float32(int64, int64, int64, int64))
def _ask_measure(measure: Address, own: int, foe: int, extra: int) -> np.float32:
    return call_measure(measure, (Position(own, foe, extra),))


def _joined(low: int, high: int) -> int:
    return int(low) % 2**64 | int(high) % 2**64 << 64


class _Trial:
    """Random games, in which plain Python tries each position first, as it can be stopped."""

    def __init__(self, game: Game, is_thorough: bool) -> None:
        self._game, self._is_thorough = game, is_thorough
        self._plain = PlainRules()
        self._addresses = [rule.address for rule in (game.generate, game.status, game.inputs, game.phase)]
        self._measures = {name: measure.address for name, measure in game.measures.items()}

    def _mistake(self, board: Any, what: str) -> KernelError:
        try:
            place = board.fen()
        except Exception:
            place = board.position
        return KernelError(f"{self._game.name}'s {what}, for {place}")

    def _plainly(self, board: Any, name: str, *arguments: object) -> Any:
        try:
            return self._plain.call(getattr(self._game, name).function, board.position, *arguments)
        except Endless:
            endless = f"{name} is still running after {MAX_STEPS:,} lines ({_SIGNED})"
            raise self._mistake(board, endless) from None

    def _plain_answers(self, board: Any) -> Answers:
        if (status := int(self._plainly(board, "status"))) >= LOST:
            return Answers(status)
        inputs, phase = _joined(*self._plainly(board, "inputs")), int(self._plainly(board, "phase"))
        moves = MoveList()
        count = int(self._plainly(board, "generate", moves))
        if 0 <= count < moves.latest_count:
            raise self._mistake(
                board, f"generate returned {count}, though add_move last gave {moves.latest_count}"
            )
        return Answers(status, inputs, phase, tuple(moves[at] for at in sorted(moves) if at < count))

    def _compiled_answers(self, board: Any) -> Answers:
        sheet = np.array([*map(Word, board.position), 0, 0, 0, 0], np.int64)
        moves = np.full((MAX_MOVES, 4), _UNWRITTEN, np.int64)
        count = _ask_all(*self._addresses, address_of(sheet), address_of(moves))
        if count > MAX_MOVES:
            raise too_many_moves(self._game.name)
        if count < 0 or (moves[:count, 3] == _UNWRITTEN).any():
            added = (moves[:, 3] != _UNWRITTEN).sum()
            raise self._mistake(board, f"generate returned {count}, but added {added} moves")
        status, low, high, phase = sheet[3:].tolist()
        return Answers(status, _joined(low, high), phase, tuple(moves[:count].tolist()))

    def _measured(self, board: Any, answers: Answers) -> dict[str, str]:
        """As text, in which NaN equals itself."""
        position, measures = list(map(Word, board.position)), self._measures if answers.status < LOST else {}
        return {name: repr(_ask_measure(address, *position)) for name, address in measures.items()}

    def _ask_again(self, board: Any, answers: Answers, repeats: int = _REPEATS) -> None:
        first = [*answers._asdict().items(), *self._measured(board, answers).items()]
        for _ in range(repeats):
            again = [*self._compiled_answers(board), *self._measured(board, answers).values()]
            for (name, one), other in zip(first, again, strict=True):
                if one != other:
                    raise self._mistake(board, f"{name} gives two answers (a game may have no chance)")

    def _answers(self, board: Any) -> Answers:
        plain, failure = None, ""
        try:
            plain = self._plain_answers(board)
        except KernelError:
            raise
        except IndexError as error:  # compiled code would read whatever lies there
            raise self._mistake(board, f"rules raised {raised(error)}") from None
        except NotImplementedError:  # the rules use an instruction that only Numba has
            pass
        except Exception as error:
            failure = f"rules raised {raised(error)}"
        try:
            compiled = self._compiled_answers(board)
        except KernelError:
            if failure:
                raise self._mistake(board, failure) from None
            raise
        self._ask_again(board, compiled)
        self._judge(board, compiled)
        # Python is not Numba in every corner, so a game is not refused for this unasked.
        if self._is_thorough and failure:
            raise self._mistake(board, f"{failure} in plain Python, which compiled code does not notice")
        if self._is_thorough and plain:
            for name, ours, theirs in zip(Answers._fields, plain, compiled, strict=True):
                if ours != theirs:
                    self._ask_again(board, compiled, _REPEATS_IN_DOUBT)
                    both = f"{brief(theirs)} when compiled, but {brief(ours)} in plain Python"
                    raise self._mistake(board, f"{name} gives {both}")
        return compiled

    def _judge(self, board: Any, answers: Answers) -> None:
        game, codes = self._game, [child[3] >> 1 for child in answers.generate]
        margin = margin_in(answers.status)
        ends = final_status(margin), final_status(-margin)
        if answers.status not in (QUIET, FORCING, LOST, DRAWN, WON, *ends):
            raise self._mistake(
                board, f"status gave {answers.status}, not QUIET, FORCING, LOST, DRAWN or WON"
            )
        if margin > game.max_margin:
            raise self._mistake(
                board, f"status gave the margin {margin}, but max_margin is {game.max_margin}"
            )
        if len(set(codes)) < len(codes):
            raise self._mistake(board, f"generate gave two moves the code {max(codes, key=codes.count)}")
        if answers.inputs >> len(game.material):
            last = answers.inputs.bit_length() - 1
            raise self._mistake(
                board, f"inputs set input {last}, but material has only {len(game.material)} numbers"
            )
        if not 0 <= answers.phase < game.phases:
            raise self._mistake(board, f"phase gave {answers.phase}, but phases is {game.phases}")

    def _text_flaw(self, board: Any, answers: Answers) -> str:
        if board.turn not in (0, 1):
            return f"Board.parse gives the turn {board.turn}, but a game has two sides, 0 and 1"
        again = self._game.board(board.fen())
        if (tuple(again.position), again.turn) != (tuple(board.position), board.turn):
            signs = " (words are signed: take 2**64 from one of 2**63 or more)" * (
                max(again.position) >= 2**63
            )
            return f"Board.parse reads {tuple(again.position)} and turn {again.turn} from the fen{signs}"
        texts = [board.notation(child[3] >> 1).lower() for child in answers.generate]
        if len(set(texts)) < len(texts):
            return f"Board.notation writes two moves as {max(texts, key=texts.count)!r}"
        for move in board.legal_moves if self._is_thorough else ():
            if board.parse_move(str(move)).code != move.code:
                return f"Board.parse_move reads {str(move)!r} as another move"
        return ""

    def _judge_text(self, board: Any, answers: Answers) -> None:
        try:
            flaw = self._text_flaw(board, answers)
        except Exception as error:
            flaw = f"Board raised {raised(error)}"
        if flaw:
            raise self._mistake(board, flaw)

    def play(self, games: int, seed: int) -> Iterator[tuple[Any, Answers]]:
        """Each board of the games. The draw rules end none of them, as a search looks past those."""
        chance, positions = random.Random(seed), 0
        for _ in range(games):
            board, forced_lines = self._game.board(), 1
            for _ in range(_PLIES):
                answers = self._answers(board)
                self._judge_text(board, answers)
                yield board, answers
                positions += 1
                if not answers.generate:
                    break
                # The choices along a random line, multiplied, estimate the size of the tree.
                forced_lines = forced_lines * len(answers.generate) if answers.status == FORCING else 1
                if forced_lines > _FORCED_LINES:
                    raise self._mistake(board, "status stays FORCING so long that no search would end")
                board = board.from_position(chance.choice(answers.generate)[:3], 1 - board.turn)
            if not self._is_thorough and (positions > _QUICK_POSITIONS or self._plain.steps > _QUICK_STEPS):
                return


def check_places(game: Game, name: str, places: Iterable[Sequence[int]], seen: dict[int, Any]) -> None:
    """`seen` has a board for each set of inputs that was met."""
    for place in sorted({sum(1 << int(at) for at in set(place)) for place in places}):
        for inputs, board in seen.items():
            if (on := inputs & place) & (on - 1):
                first, second, *_ = (at for at in range(on.bit_length()) if on >> at & 1)
                raise KernelError(
                    f"{game.name}'s patterns {name!r} have inputs {first} and {second} in one place, "
                    f"but both are on for {board.fen()}"
                )


def quick_check(game: Game) -> dict[int, Any]:
    """Refuse the first mistake, or return a board for each set of inputs that was met."""
    played = _Trial(game, is_thorough=False).play(_QUICK_GAMES, 0)
    return {answers.inputs: board for board, answers in played}


def check(game: Game, games: int = 20, seed: int = 0) -> None:
    """Play random games, and raise `KernelError` at the first mistake in the rules, text forms or patterns.

    The rules run both compiled and in plain Python, where a bad index raises and an endless loop is stopped.
    """
    if not hasattr(game, "_being_checked"):
        raise SettingError(f"check takes a Game, not {brief(game)}")
    games, seed = whole_number("games", games, 1, MAX_GAMES), whole_number("seed", seed, 0, MAX_SEED)
    with game._being_checked():
        played = _Trial(game, is_thorough=True).play(games, seed)
        seen = {answers.inputs: board for board, answers in played}
        for name, patterns in game.patterns.items():
            check_places(game, name, itertools.chain(*patterns), seen)
        check_places(game, "places", game.places.values(), seen)
        check_symmetries(game)
