"""The engine's side of the handshake, in a folder that may hold an earlier game."""

import time
from collections.abc import Callable
from typing import NamedTuple

from snowball.checkers.protocol.comm import SETTLE_SECONDS, SPELLINGS, Comm, Sight, look, write
from snowball.errors import brief

# An interface calls a second engine by changing two files, and an offer must outlast the gap between them.
_STEADY_SECONDS = 0.05


class Acceptance(NamedTuple):
    """`turn` is 0 for red. `stale` is the board files of earlier games."""

    turn: int
    stale: set[Sight]


def open_offer(comm: Comm) -> Sight | None:
    """`handshake0.txt`, unless an engine has accepted it."""
    offer, answer = look(comm.offer), look(comm.answer)
    is_taken = offer and answer and answer.text.strip() == "1" and answer.modified >= offer.modified
    return None if is_taken else offer


def _stale_boards(comm: Comm, turn: int) -> set[Sight]:
    """Before an engine's first move a game has at most the start and, for black, red's move."""
    stale = set()
    for spelling in SPELLINGS:
        sights = {path: sight for path in comm.boards(spelling) if (sight := look(path))}
        game: list[Sight] = []
        while sight := sights.get(comm.board(spelling, len(game))):
            if game and sight.modified < game[-1].modified:
                break
            game.append(sight)
        stale |= set(sights.values()) - set(game if len(game) <= 1 + turn else ())
    return stale


def _accept(comm: Comm, offer: Sight) -> Acceptance | None:
    """Of several engines that wait on one folder, only one gets the seat."""
    if not (lock := comm.claim("engine")):
        return None
    try:
        if open_offer(comm) != offer:
            return None
        turn = int(offer.text.strip())
        acceptance = Acceptance(turn, _stale_boards(comm, turn))
        write(comm.answer, "1")
        return acceptance
    finally:
        lock.release()


def take_seat(comm: Comm, say: Callable[[str], None]) -> Acceptance:
    """Wait for an offer and accept it, asking again for one that cannot be read."""
    offer, since, answered = None, time.monotonic(), None
    while True:
        if (latest := open_offer(comm)) != offer:
            offer, since = latest, time.monotonic()
        elif offer and offer.text.strip() in ("0", "1"):
            if acceptance := _accept(comm, offer):
                return acceptance
        elif offer and offer != answered and time.monotonic() - since >= SETTLE_SECONDS:
            say(f"{comm.offer} holds {brief(offer.text.strip())}, not 0 or 1: asking for it again")
            write(comm.answer, "0")
            answered = offer
        time.sleep(_STEADY_SECONDS)
