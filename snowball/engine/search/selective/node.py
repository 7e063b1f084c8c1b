"""One node of the selective search: a principal variation search, with fail-soft bounds."""

import numpy as np

from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import Address
from snowball.engine.game.position import (
    CHILD_BYTES,
    FORCING,
    LOST,
    QUIET,
    call_status,
    child_at,
    position_at,
    result_of,
)
from snowball.engine.search.nodes import NODE, call_node, leaf_score, list_moves, moves_at
from snowball.engine.search.ordering import NO_MOVE
from snowball.engine.search.pv import clear_line, extend_line
from snowball.engine.search.records import MAX_PLY, UPPER_BOUND, frame_at, searcher_at
from snowball.engine.search.scores import INFINITY, NOT_FINITE, WIN, from_score, shift_win, to_score
from snowball.engine.search.selective.history import (
    FULL,
    credit_moves,
    history_of,
    pick_move,
    rank_moves,
    ranks_at,
)
from snowball.engine.search.selective.stopping import is_drawn, poll
from snowball.engine.search.selective.table import check_of, expect, probe, store
from snowball.engine.search.selective.units import PLY, log2, raised, swings_between, to_depth
from snowball.engine.search.settings import settings_at
from snowball.engine.search.tt import bound_of, is_settled, position_key

_SINGULAR_DEPTH = 6 * PLY


@inline
def _static(searcher, position, ply):
    score = leaf_score(searcher, position)
    fade = settings_at(searcher.settings, 0).fade
    if fade:
        return to_score(
            np.float32(
                from_score(score) * (1 - fade * frame_at(searcher.frames, ply).quiet / searcher.quiet_limit)
            )
        )
    return score


@kernel(NODE)
def selective_node(address: Address, child: Address, ply: int, depth: int, alpha: int, beta: int) -> int:
    """The score means nothing once `searcher.fault` is set."""
    searcher, position, last_move = searcher_at(address, 0), position_at(child, 0), child_at(child, 0).move
    settings, frame = settings_at(searcher.settings, 0), frame_at(searcher.frames, ply)
    state, key, is_pv = call_status(searcher.status, (position,)), position_key(position), beta > alpha + 1
    moves, count, table_move = moves_at(searcher, ply), searcher.root_count, searcher.best
    excluded, frame.excluded = frame.excluded - 1, 0
    singular_beta, lead = INFINITY, 0.0
    frame.forcing = state == FORCING

    if ply:
        searcher.nodes += 1
        poll(searcher)
        clear_line(searcher, ply)

        # 1. The game may be over, by its rules or by a draw; or a nearer end may be known already.
        if state >= LOST:
            return result_of(state) * (WIN - ply)
        if is_drawn(searcher, key, last_move, ply):
            return 0
        if alpha >= WIN - ply or beta <= ply - WIN:
            return WIN - ply if alpha >= WIN - ply else ply - WIN

        # 2. Past the depth, a position with no capture pending is a leaf.
        if (depth <= 0 and state == QUIET) or ply == MAX_PLY:
            return _static(searcher, position, ply)

        # 3. The table may settle the node, from this depth or a greater one.
        table_move = NO_MOVE
        if depth > 0 and excluded < 0:
            entry = probe(searcher, key)
            if entry.check == check_of(key):
                table_move, score = entry.move, shift_win(entry.score, -ply)
                # Settling a node of the expected line would cut the line short.
                cuts_line = is_pv and alpha < score < beta
                if entry.depth >= depth and is_settled(entry, score, alpha, beta) and not cuts_line:
                    entry.age = searcher.age
                    return score
                if (
                    settings.singular_extension
                    and depth >= _SINGULAR_DEPTH
                    and entry.bound != UPPER_BOUND
                    and entry.depth >= depth - 3 * PLY
                    and abs(score) < NOT_FINITE
                ):
                    singular_beta = raised(searcher, score, -settings.singular_margin)

        if depth > 0 and not is_pv and abs(beta) < NOT_FINITE and excluded < 0:
            # 4. Futility pruning: a lead that is too large to lose in the plies left.
            plies = depth / PLY
            if state == QUIET:
                static = _static(searcher, position, ply)
                lead = swings_between(searcher, static, beta)
                if lead >= settings.futility + settings.futility_per_ply * plies:
                    return static

            # 5. ProbCut: a shallow search that beats beta by a margin speaks for the deep one.
            if plies >= settings.probcut_depth and lead >= 0:
                margin = settings.probcut + settings.probcut_per_ply * plies
                bar, shallow = raised(searcher, beta, margin), int(settings.probcut_share * depth)
                score = call_node(searcher.node, (address, child, ply, shallow, bar - 1, bar))
                if score >= bar and not searcher.fault:
                    return score if score > NOT_FINITE else max(raised(searcher, score, -margin), beta)

        count = list_moves(searcher, position, moves)
        if count == 0 or searcher.fault:
            return ply - WIN

    has_table_move = 0 <= table_move < count
    table_extension = 0
    if singular_beta < INFINITY and count > 1 and has_table_move:
        frame.excluded = table_move + 1
        score = call_node(searcher.node, (address, child, ply, depth // 2, singular_beta - 1, singular_beta))
        if score < singular_beta:
            table_extension = to_depth(settings.singular_extension)
    if excluded >= 0:
        table_move, has_table_move = excluded, True

    # 6. Forced replies and exchanges cost less depth than a free choice.
    next_depth = depth - PLY
    if depth > 0 and ply:
        extension = settings.single_extension * (count == 1)
        if state == FORCING and frame_at(searcher.frames, ply - 1).forcing:
            extension += settings.exchange_extension
        next_depth += to_depth(min(extension, 1.0))
        if not has_table_move and depth >= 4 * PLY and count > 1:
            next_depth -= to_depth(settings.unknown_reduction)

    # 7. Search the moves, the most promising first, until one is too good for the foe to allow.
    ranks = ranks_at(searcher, ply)
    for index in range(count):
        ranks[index] = index
        if next_depth > 0:
            expect(searcher, position_key(position_at(moves, index)))
    if has_table_move:
        ranks[0], ranks[table_move] = table_move, 0
    best, best_place, floor = -INFINITY, 0, alpha
    for place in range(excluded >= 0, count):
        if place == has_table_move and place + 1 < count:
            if settings.value_rank and depth >= settings.value_depth * PLY:
                frame.static = leaf_score(searcher, position) if state == QUIET else 0
            rank_moves(searcher, moves, place, count, ply, last_move, depth if state == QUIET else 0)
        if place >= has_table_move:
            pick_move(ranks, place, count)
        index = ranks[place] & 255
        reply, is_worth_a_look = moves + index * CHILD_BYTES, True
        move = child_at(reply, 0).move
        if depth > 0 and not is_pv and best > -NOT_FINITE and place >= settings.lmp + depth * depth / PLY**2:
            break

        # 8. Later moves rarely matter. Each is first only asked whether it is better at all, and less deeply
        # unless an end is in sight.
        if place and next_depth > 0:
            reduced = next_depth
            if abs(floor) < NOT_FINITE:
                plies = (
                    settings.reduction
                    + log2(depth // PLY)
                    * (settings.reduction_depth + settings.reduction_growth * log2(place + 1))
                    - settings.pv_relief * is_pv
                    - settings.history_relief * history_of(searcher, move, ply, last_move) / FULL
                    + settings.deficit_reduction * min(max(-lead, 0.0), 4.0)
                    + settings.capture_reduction * (state == FORCING)
                )
                if settings.offer_reduction and state == QUIET:
                    plies += settings.offer_reduction * (
                        call_status(searcher.status, (position_at(reply, 0),)) == FORCING
                    )
                reduced = next_depth - max(to_depth(plies), 0)
            score = -call_node(searcher.node, (address, reply, ply + 1, reduced, -floor - 1, -floor))
            if score > floor and reduced < next_depth and not searcher.fault:
                score = -call_node(searcher.node, (address, reply, ply + 1, next_depth, -floor - 1, -floor))
            is_worth_a_look = floor < score < beta and not searcher.fault
        if is_worth_a_look:
            score = -call_node(
                searcher.node,
                (address, reply, ply + 1, next_depth + (place == 0) * table_extension, -beta, -floor),
            )
        if searcher.fault:
            return 0
        if score > floor:
            extend_line(searcher, ply, move)
            floor, best_place = score, place
            if ply == 0:
                searcher.best, searcher.score = index, score
        best = max(best, score)
        if score >= beta:
            break

    # 9. Remember what was found. The root may lack some of its moves, so it stays out of the table.
    if depth > 0 and excluded < 0:
        if best > alpha:
            table_move = ranks[best_place] & 255
            if count > 1:
                credit_moves(searcher, moves, best_place, ply, last_move, depth)
        if ply:
            store(searcher, key, shift_win(best, ply), table_move, depth, bound_of(best, alpha, beta))
    return best
