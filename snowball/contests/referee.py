"""Games played move by move in Python, for when there is a clock or a side is an outside player."""

import collections
import contextlib
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from snowball.contests.results import GameRecord, duration
from snowball.engine.game.interface import Board, Move
from snowball.engine.search.budget import Budget
from snowball.engine.search.clocks import Clock, TimeControl
from snowball.engine.search.engine import Engine
from snowball.engine.search.records import BY_FORFEIT, BY_PLY_CAP, BY_RULES, ENDINGS
from snowball.errors import Forfeit, Stopped
from snowball.players.outside import OutsidePlayer
from snowball.players.player import PacedPlayer, Player, compile_search, group_of
from snowball.players.specs import Contestant
from snowball.support.console import take_time
from snowball.support.streams import stream

_OUT_OF_TIME = "it ran out of time"
_GAMES_AHEAD = 4  # for each thread, so that one long game leaves none idle
# Gives a move and the seconds that it took, from the board, the ply and the mover's clock.
_Mover = Callable[[Board, int, Clock | None], tuple[Move, float]]


def _outside_mover(player: OutsidePlayer) -> _Mover:
    def move(board: Board, ply: int, clock: Clock | None) -> tuple[Move, float]:
        began = time.perf_counter()
        return player.choose(board, clock), time.perf_counter() - began

    return move


@contextlib.contextmanager
def _stopping_when_lost(clock: Clock | None, stop: threading.Event) -> Iterator[None]:
    """Stop a search to a fixed depth, which reads no clock, a second after it has lost on time."""
    timer = threading.Timer(clock.left + 1 if clock else 0, stop.set)
    if clock:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _own_mover(player: Player, seed: int, control: TimeControl | None, stop: threading.Event) -> _Mover:
    """Only the search is timed, and so no compiling is."""
    budget = None
    if control and isinstance(player, PacedPlayer):
        player, budget = player.with_budget(seconds=control.long_move), Budget()
    engine = Engine(group_of(player))

    def move(board: Board, ply: int, clock: Clock | None) -> tuple[Move, float]:
        legal = board.legal_moves
        if len(legal) == 1:
            return legal[0], 0.0
        with _stopping_when_lost(None if player.deepens else clock, stop):
            found = engine.search(
                board.position, seed ^ ply, past=board.past, stop=stop, budget=budget, clock=clock
            )
        return board.move_with_code(found.code), found.seconds

    return move


def _after(control: TimeControl | None, clock: Clock | None, spent: float) -> Clock | None:
    if not (control and clock):
        return None
    if spent > clock.left:
        raise Forfeit(f"{_OUT_OF_TIME}, taking {duration(spent)} with {duration(clock.left)} left")
    return control.after_move(clock, spent)


@contextlib.contextmanager
def ready_to_play(players: Sequence[Contestant], board: Board) -> Iterator[None]:
    """Around a match's games. Our players compile before any clock runs; outside ones hear of the end."""
    try:
        for player in players:
            if isinstance(player, Player) and board.legal_moves:
                compile_search(player, board)
        yield
    finally:
        take_time()  # an engine may be slow to quit, and the finished games are still to be written
        for player in players:
            if isinstance(player, OutsidePlayer):
                player.end_match()


def referee(
    players: Sequence[Contestant],
    start: Board,
    seed: int,
    max_plies: int,
    random_moves: float,
    control: TimeControl | None,
    stop: threading.Event,
) -> GameRecord:
    """`players[0]` has the move. Any move is made at random with the chance `random_moves`.

    Setting `stop` ends the game as if the mover's time were up.
    """
    random = stream(seed % 2**64, "random moves")
    outsiders = {side: player for side, player in enumerate(players) if isinstance(player, OutsidePlayer)}
    movers = [
        _own_mover(player, seed, control, stop) if isinstance(player, Player) else _outside_mover(player)
        for player in players
    ]
    board, side, clocks = start, 0, [control.start() if control else None] * 2
    codes: list[int] = []
    seconds, turns = [0.0, 0.0], 0

    def record(result: int, ending: int, forfeit: str | None = None) -> GameRecord:
        values = np.full(len(codes), np.nan, np.float32)
        return GameRecord(result, np.array(codes, np.int64), values, ending, seconds, turns, forfeit)

    try:
        for side in outsiders:
            outsiders[side].begin_game(start)
        while not board.outcome and len(codes) < max_plies:
            side, turns = len(codes) % 2, turns + 1
            if stop.is_set():
                raise Stopped
            is_random = random.random() < random_moves and len(legal := board.legal_moves) > 1
            if is_random:
                move, spent = legal[random.integers(len(legal))], 0.0
            else:
                began = time.perf_counter()
                try:
                    move, spent = movers[side](board, len(codes), clocks[side])
                except (Forfeit, Stopped):
                    seconds[side] += time.perf_counter() - began  # or one that hangs would seem the quickest
                    raise
            seconds[side] += spent
            clocks[side] = _after(control, clocks[side], spent)
            codes.append(move.code)
            board = board.play(move)
            if is_random and side in outsiders and not board.outcome and len(codes) < max_plies:
                # One that follows the game expects to have made its own moves, so it starts afresh here.
                outsiders[side].end_game(board)
                outsiders[side].begin_game(board)
    except (Forfeit, Stopped) as fault:
        reason = f"{players[side]} forfeits: {fault if isinstance(fault, Forfeit) else _OUT_OF_TIME}"
        return record(-1 if side == 0 else 1, BY_FORFEIT, reason)
    finally:
        for player in outsiders.values():
            player.end_game(board)
    if not board.outcome:
        return record(0, BY_PLY_CAP)
    winner, why = board.outcome.winner, board.outcome.reason
    result = 0 if not winner else 1 if winner == start.game.sides[start.turn] else -1
    return record(result, ENDINGS.index(why) if why in ENDINGS else BY_RULES)


def in_order(
    games: Iterable[Callable[[threading.Event], GameRecord]], threads: int
) -> Generator[GameRecord, None, None]:
    """Play each game, given its `stop`. Searches release the GIL, so threads play side by side."""
    if threads == 1:
        yield from (game(threading.Event()) for game in games)
        return
    ahead = collections.deque[tuple[Future[GameRecord], threading.Event]]()

    def oldest() -> GameRecord:
        result = ahead[0][0].result()
        ahead.popleft()
        return result

    with ThreadPoolExecutor(threads) as pool:
        try:
            for game in games:
                stop = threading.Event()
                ahead.append((pool.submit(game, stop), stop))
                if len(ahead) > _GAMES_AHEAD * threads:
                    yield oldest()
            while ahead:
                yield oldest()
        finally:
            for future, stop in ahead:
                future.cancel()
                stop.set()
