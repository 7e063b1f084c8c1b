"""English draughts on bitboards.

Square `s` (0 to 31, from the mover's own back row) is bit `s + s // 8`, so every step is a shift by
4 or 5. A position is (own, foe, kings), and the board is turned round after each move: one generator
and one evaluator serve both colours.

A move's code is `path << 7 | origin << 1 | is_jump`. The path is a 1, then two bits for each hop.
"""

from snowball.engine.compiled.bits import lowest_bit, reverse_bits
from snowball.engine.compiled.kernel import inline
from snowball.engine.game.position import FORCING, LOST, QUIET, Position, add_move

WIDTH = 35
BOARD = ((1 << WIDTH) - 1) & ~(1 << 8 | 1 << 17 | 1 << 26)
CROWNING_ROW = 0xF << 31
_STEPS = (4, 5, -4, -5)  # in bits, by direction


@inline
def turned(bits: int) -> int:
    return reverse_bits(bits, WIDTH)


@inline
def pack(bits: int) -> int:
    """Close the gaps, so that square `s` is bit `s`."""
    return bits & 0xFF | bits >> 1 & 0xFF00 | bits >> 2 & 0xFF0000 | bits >> 3 & 0xFF000000


def unpack(squares: int) -> int:
    return squares & 0xFF | (squares & 0xFF00) << 1 | (squares & 0xFF0000) << 2 | (squares & 0xFF000000) << 3


@inline
def _step(bits: int, direction: int) -> int:
    """Directions 0 and 1 go forward, and 2 and 3 undo them."""
    shift = 4 + (direction & 1)
    return bits << shift if direction < 2 else bits >> shift


@inline
def _jumpers(own: int, foe: int, kings: int, empty: int) -> int:
    forward = (empty >> 4 & foe) >> 4 | (empty >> 5 & foe) >> 5
    backward = (empty << 4 & foe) << 4 | (empty << 5 & foe) << 5
    return own & (forward | backward & kings)


@inline
def _add_jumps(position: Position, origin: int, moves: int, count: int) -> int:
    """Walk every path of one piece depth first. The path's own digits are the stack."""
    own, foe, kings = position
    at = 1 << origin
    is_king = (kings & at) != 0
    own, kings = own ^ at, kings & ~at
    directions = 4 if is_king else 2
    path, direction = 1, 0
    while True:
        arrived = direction == 0
        empty = BOARD & ~(own | foe)
        while direction < directions and not _step(_step(at, direction) & foe, direction) & empty:
            direction += 1
        if direction < directions:
            over = _step(at, direction)
            at, foe = _step(over, direction), foe ^ over
            path, direction = path * 4 + direction, 0
            continue
        if path == 1:
            return count
        if arrived:
            crowned = at if is_king else at & CROWNING_ROW
            after = Position(turned(foe), turned(own | at), turned(kings & (own | foe) | crowned))
            count = add_move(moves, count, after, path << 7 | origin << 1 | 1, True)
        back = (path & 3) ^ 2
        over = _step(at, back)
        at, foe = _step(over, back), foe | over
        path, direction = path >> 2, (path & 3) + 1


def generate(position: Position, moves: int) -> int:
    own, foe, kings = position
    empty = BOARD & ~(own | foe)
    jumpers = _jumpers(own, foe, kings, empty)
    count = 0
    if jumpers:
        while jumpers:
            count = _add_jumps(position, lowest_bit(jumpers), moves, count)
            jumpers &= jumpers - 1
        return count

    # Turn the board once, and make each step on the turned board.
    next_own, next_foe, next_kings = turned(foe), turned(own), turned(kings)
    for direction in range(4):
        movers = (own if direction < 2 else own & kings) & _step(empty, direction ^ 2)
        while movers:
            origin = lowest_bit(movers)
            movers &= movers - 1
            source = 1 << (WIDTH - 1 - origin)
            target = _step(source, direction ^ 2)
            is_man = (next_kings & source) == 0
            crowns = next_kings ^ (target & 0xF if is_man else source | target)
            after = Position(next_own, next_foe ^ source ^ target, crowns)
            count = add_move(moves, count, after, (4 + direction) << 7 | origin << 1, is_man)
    return count


def status(position: Position) -> int:
    own, foe, kings = position
    empty = BOARD & ~(own | foe)
    if _jumpers(own, foe, kings, empty):
        return FORCING
    return QUIET if own & (empty >> 4 | empty >> 5 | (empty << 4 | empty << 5) & kings) else LOST


def inputs(position: Position) -> tuple[int, int]:
    """Four planes of 32 squares: own men, own kings, the foe's men, the foe's kings."""
    own, foe, kings = pack(position.own), pack(position.foe), pack(position.extra)
    return own & ~kings | (own & kings) << 32, foe & ~kings | (foe & kings) << 32


@inline
def square_number(square: int, turn: int) -> int:
    """From the mover's 0 to 31, to the notation's 1 to 32."""
    return 32 - square if turn else square + 1


@inline
def number_at(bit: int, turn: int) -> int:
    return square_number(bit - bit // 9, turn)


@inline
def route_of(code: int, turn: int) -> int:
    """The numbers of the squares on which a move starts and lands, as digits in base 64."""
    bit, path, reach = code >> 1 & 63, code >> 7, 2 if code & 1 else 1
    shift = 0
    while path >> shift > 1:
        shift += 2
    route = number_at(bit, turn)
    while shift:
        shift -= 2
        bit += reach * _STEPS[path >> shift & 3]
        route = route << 6 | number_at(bit, turn)
    return route


def visited_squares(code: int, turn: int) -> list[int]:
    route = route_of(code, turn)
    return [route >> shift & 63 for shift in reversed(range(0, route.bit_length(), 6))]


def row_and_column(square: int) -> tuple[int, int]:
    """Where square 0 to 31 lies in a standard diagram, which has square 0 in the top row."""
    row = square // 4
    return row, 2 * (square % 4) + 1 - row % 2
