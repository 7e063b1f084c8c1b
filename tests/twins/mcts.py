"""UCT with a solver, on boards and plain objects. It draws the kernel's random numbers."""

import math
from dataclasses import dataclass, field


def scramble(word):
    word = (word + 0x9E3779B97F4A7C15) % 2**64
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
    return word ^ word >> 31


def below(random, count):
    return (random >> 32) * count >> 32


def result_for_the_last_mover(board):
    """None while the game goes on. Repetition ends nothing."""
    outcome = board.outcome
    if outcome and outcome.winner:
        return -1 if outcome.winner == board.game.sides[board.turn] else 1
    has_ended = outcome and (outcome.reason != "repetition" or len(board.past) >= board.game.quiet_limit)
    return 0 if has_ended else None


@dataclass
class Node:
    board: object
    number: int
    move: object = None
    proven: int | None = None
    total: int = 0
    visits: int = 0
    children: list = field(default_factory=list)  # the newest first

    def bound(self, parent):
        if self.proven is not None:
            return self.proven
        reach = math.sqrt(2) * math.sqrt(math.log(parent.visits))
        return self.total / self.visits + reach / math.sqrt(self.visits)


def play_out(board, random):
    sign = 1
    while (result := result_for_the_last_mover(board)) is None:
        random = scramble(random)
        moves = board.legal_moves
        board, sign = board.play(moves[below(random, len(moves))]), -sign
    return sign * result


def search(board, playouts, seed):
    """The best move, its expected result, and the playouts that were made."""
    root, size = Node(board, 0), 1
    while root.visits < playouts and root.proven is None:
        path = [node := root]
        while node.proven is None and len(node.children) == len(node.board.legal_moves):
            path.append(node := max(node.children, key=lambda child: child.bound(path[-1])))
        if (result := node.proven) is None:
            moves = node.board.legal_moves
            first = below(scramble(seed ^ node.number), len(moves))
            move = moves[(first + 257 * len(node.children)) % len(moves)]
            after = node.board.play(move)
            path.append(child := Node(after, size, move, result_for_the_last_mover(after)))
            node.children.insert(0, child)
            result, size = play_out(after, scramble(seed + root.visits)), size + 1
        for node in reversed(path):
            node.total, node.visits, result = node.total + result, node.visits + 1, -result
            known = [child.proven for child in node.children if child.proven is not None]
            if known and (1 in known or len(known) == len(node.board.legal_moves)):
                node.proven = -max(known)
    best = max(root.children, key=lambda child: (child.proven or 0, child.visits, child.total))
    return best.move, best.total / best.visits if best.proven is None else best.proven, root.visits
