"""The `graph` evaluator, whose weights spell out a feed-forward graph that one kernel interprets.

A graph is thus a row of fixed length, as any other player is, and evolving its shape compiles nothing.
The last part of this file writes a graph that is a tree as a formula.
"""

import math
import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.typing import ArrayLike

from snowball.engine.compiled.bits import lowest_bit
from snowball.engine.compiled.kernel import inline, kernel
from snowball.engine.compiled.memory import Address, floats, words
from snowball.engine.compiled.vectors import LANES, splat, store, tanh, total
from snowball.engine.evaluators.base import HEADER_FLOATS, Evaluator, Layout
from snowball.engine.game.interface import Game
from snowball.engine.game.position import MAX_INPUTS, MAX_MEASURES, VALUE, Position, call_inputs, call_measure
from snowball.errors import SettingError
from snowball.support.settings import between

# The first three add up their terms, and the others need at least one.
OPERATIONS = ("sum", "tanh", "relu", "product", "min", "max")
_SUM, _TANH, _RELU, _PRODUCT, _MIN, _MAX = range(len(OPERATIONS))
_NODE_FLOATS, _LINK_FLOATS = 3, 2
_Inputs = Annotated[Literal["board", "measures"], Meta(description="board or measures")]

# The header holds the address of `inputs` (0 for measures), the number of inputs, where the links and the
# values start, and the set of measures that the graph reads (-1 until the first call has found it).
_BOARD, _INPUTS, _LINKS, _VALUES, _READ = range(5)
_MEASURES = HEADER_FLOATS // 2  # in words: each measure's address
_MATERIAL = HEADER_FLOATS + 2 * MAX_MEASURES
_HIDDEN = _MATERIAL + MAX_INPUTS
_NODES = _HIDDEN + 1


class Node(NamedTuple):
    """Its terms are weight × source for each link. `bias` is added to their result, before tanh or relu.

    Sources number the inputs first, and then the nodes.
    """

    operation: str
    bias: float = 0.0
    links: Sequence[tuple[int, float]] = ()


@inline
def _read_board(position: Position, memory: Address) -> None:
    header, data = words(memory), floats(memory)
    values, material = header[_VALUES], np.float32(0)
    for at in range(1, 1 + MAX_INPUTS, LANES):
        store(data, values + at, splat(np.float32(0)))
    low, high = call_inputs(header[_BOARD], (position,))
    for start, bits in ((0, low), (64, high)):
        while bits:
            index = start + lowest_bit(bits)
            bits &= bits - 1
            data[values + 1 + index] = np.float32(1)
            material += data[_MATERIAL + index]
    data[values] = material


@inline
def _read_measures(position: Position, memory: Address) -> None:
    header, data = words(memory), floats(memory)
    if header[_READ] < 0:
        header[_READ] = 0
        for link in range(header[_LINKS], header[_VALUES], _LINK_FLOATS):
            if data[link] < header[_INPUTS]:
                header[_READ] |= 1 << int(data[link])
    rest = header[_READ]
    while rest:
        index = lowest_bit(rest)
        rest &= rest - 1
        data[header[_VALUES] + index] = call_measure(header[_MEASURES + index], (position,))


@kernel(VALUE)
def _graph_value(position: Position, memory: Address) -> np.float32:
    header, data = words(memory), floats(memory)
    if header[_BOARD]:
        _read_board(position, memory)
    else:
        _read_measures(position, memory)
    values, inputs, link, value = header[_VALUES], header[_INPUTS], header[_LINKS], np.float32(0)
    for index in range(int(data[_HIDDEN]) + 1):
        node = _NODES + _NODE_FLOATS * index
        operation, end = int(data[node]), link + _LINK_FLOATS * int(data[node + 2])
        if operation < _PRODUCT:
            value = np.float32(0)
        else:
            value = data[link + 1] * data[values + int(data[link])]
            link += _LINK_FLOATS
        while link < end:
            term = data[link + 1] * data[values + int(data[link])]
            link += _LINK_FLOATS
            if operation < _PRODUCT:
                value += term
            elif operation == _PRODUCT:
                value *= term
            else:
                value = min(value, term) if operation == _MIN else max(value, term)
        value += data[node + 1]
        if operation == _TANH:
            # The networks' own tanh, which every lane holds.
            value = total(tanh(splat(value))) * np.float32(1 / LANES)
        elif operation == _RELU:
            value = max(value, np.float32(0))
        data[values + inputs + index] = value
    return value


def _whole_below(numbers: np.ndarray, limits: ArrayLike) -> bool:
    return bool(((numbers % 1 == 0) & (numbers >= 0) & (numbers < limits)).all())


class Graph(Evaluator):
    """Room for a graph of so many `nodes` and `links`. Its last node is the value.

    Weights, in order: the number of nodes before the last; each node's operation, bias and number of links;
    each link's source and weight, node by node. Room that is not used holds zeros.
    """

    kind = "graph"
    value = _graph_value
    costly = True

    def __init__(
        self,
        game: Game,
        inputs: _Inputs = "board",
        nodes: Annotated[int, between(1, 1024)] = 32,
        links: Annotated[int, between(1, 16384)] = 256,
    ) -> None:
        super().__init__(game)
        if inputs == "measures" and not game.measures:
            raise SettingError(f"{game.name} names no measures, so evaluator.inputs must be board")
        self.inputs, self.nodes, self.links = inputs, nodes, links
        bits = (f"input_{index}" for index in range(len(game.material)))
        # Either way, the first is the lead in material.
        self.names = ("material", *bits) if inputs == "board" else tuple(game.measures)
        self._first_link = 1 + _NODE_FLOATS * nodes
        self.size = self._first_link + _LINK_FLOATS * links

    def description(self) -> dict[str, Any]:
        return {"kind": self.kind, "inputs": self.inputs, "nodes": self.nodes, "links": self.links}

    def initial_weights(self, random: np.random.Generator) -> np.ndarray:
        """A new graph plays as `material` does."""
        return self.encode([Node("sum", links=[(0, 1)])])

    def has_room_for(self, graph: Sequence[Node]) -> bool:
        return 1 <= len(graph) <= self.nodes and sum(len(node.links) for node in graph) <= self.links

    def _tables(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Views with a row for each node, and for each link."""
        nodes, links = weights[1 : self._first_link], weights[self._first_link :]
        return nodes.reshape(-1, _NODE_FLOATS), links.reshape(-1, _LINK_FLOATS)

    def encode(self, graph: Sequence[Node]) -> np.ndarray:
        if not self.has_room_for(graph):
            raise SettingError(f"{self} has no room for this graph")
        weights = np.zeros(self.size, np.float32)
        (nodes, links), given = self._tables(weights), [link for node in graph for link in node.links]
        weights[0] = len(graph) - 1
        nodes[: len(graph)] = [(OPERATIONS.index(op), bias, len(own)) for op, bias, own in graph]
        links[: len(given)] = np.reshape(given, (-1, _LINK_FLOATS))
        return weights

    def decode(self, weights: ArrayLike) -> list[Node]:
        weights = self.checked(weights)
        nodes, links = self._tables(weights)
        rest = ((int(source), weight) for source, weight in links.tolist())
        return [
            Node(OPERATIONS[int(operation)], bias, [next(rest) for _ in range(int(count))])
            for operation, bias, count in nodes[: int(weights[0]) + 1].tolist()
        ]

    def _fault(self, weights: np.ndarray) -> str | None:
        if not _whole_below(weights[:1], self.nodes):
            return "it has no room for that number of nodes"
        (nodes, links), count = self._tables(weights), int(weights[0]) + 1
        operations, _, fan_in = nodes[:count].T
        if not _whole_below(operations, len(OPERATIONS)):
            return "a node has an unknown operation"
        if not _whole_below(fan_in, self.links + 1) or fan_in.sum() > self.links:
            return "it has no room for that number of links"
        if not fan_in[operations >= _PRODUCT].all():
            return "a product, min or max has no link"
        targets = len(self.names) + np.repeat(np.arange(count), fan_in.astype(int))
        if not _whole_below(links[: len(targets), 0], targets):
            return "a link does not come from an input or an earlier node"
        if nodes[count:].any() or links[len(targets) :].any():
            return "the room that it does not use is not zero"
        return None

    def checked(self, weights: ArrayLike, dimensions: int = 1) -> np.ndarray:
        """The kernel follows these numbers as addresses, and checks none of them."""
        rows = super().checked(weights, dimensions)
        for row in np.atleast_2d(rows):
            if fault := self._fault(row):
                raise SettingError(f"these weights are not a graph for {self}: {fault}")
        return rows

    def lay_out(self) -> Layout:
        on_board, values = self.inputs == "board", _HIDDEN + self.size
        board = self.game.inputs.address if on_board else 0
        header = [board, len(self.names), _HIDDEN + self._first_link, values, -1]
        layout = Layout.blank(values + 1 + MAX_INPUTS + self.nodes, _HIDDEN + np.arange(self.size), header)
        layout.template[_MATERIAL:][: len(self.game.material)] = self.game.material
        if not on_board:
            addresses = [measure.address for measure in self.game.measures.values()]
            layout.template.view(np.int64)[_MEASURES:][: len(addresses)] = addresses
        return layout


# A formula is worked out as a sum of terms: each one's text, with its factor. The constant's text is empty.
_Sum = dict[str, float]


def _number(value: float) -> str:
    return str(int(value)) if value % 1 == 0 else str(np.float32(value))


def _text(terms: _Sum) -> str:
    """What adds comes before what subtracts, and large before small."""
    parts = []
    for term in sorted(terms, key=lambda term: (terms[term] < 0, not term, -abs(terms[term]))):
        size = abs(terms[term])
        factors = [_number(size)] * (size != 1 or not term) + [term] * bool(term)
        parts.append(("- " if terms[term] < 0 else "+ ") + " * ".join(factors))
    text = " ".join(parts) or "+ 0"
    return text[2:] if text[0] == "+" else "-" + text[2:]


def _added(parts: Sequence[_Sum]) -> _Sum:
    terms = dict.fromkeys(term for part in parts for term in part)
    return {term: factor for term in terms if (factor := sum(part.get(term, 0) for part in parts))}


def _scaled(terms: _Sum, factor: float) -> _Sum:
    return _added([{term: factor * own for term, own in terms.items()}])


def _multiplied(parts: Sequence[_Sum], opens_brackets: bool) -> _Sum:
    varying = [part for part in parts if any(part)]
    if opens_brackets and len(varying) == 1:
        return _scaled(varying[0], math.prod(part.get("", 0) for part in parts if not any(part)))
    singles = [next(iter(part.items())) if len(part) == 1 else (f"({_text(part)})", 1) for part in parts]
    factor = math.prod(factor for _, factor in singles) * all(parts)
    return _added([{" * ".join(sorted(term for term, _ in singles if term)): factor}])


def _extreme(name: str, parts: Sequence[_Sum]) -> _Sum:
    if not any(term for part in parts for term in part):
        return _added([{"": (min if name == "min" else max)(part.get("", 0) for part in parts)}])
    texts = dict.fromkeys(map(_text, parts))
    return parts[0] if len(texts) == 1 else {f"{name}({', '.join(texts)})": 1}


def _written(graph: Sequence[Node], names: Sequence[str], opens_brackets: bool) -> str:
    values: list[_Sum] = [{name: 1} for name in names]
    for operation, bias, links in graph:
        parts = [_scaled(values[source], weight) for source, weight in links]
        if operation == "product":
            parts = [_multiplied(parts, opens_brackets)]
        elif operation != "sum":
            parts = [_extreme(operation, parts)]
        values.append(_added([*parts, {"": bias}]))
    return _text(values[-1])


def formula(evaluator: Evaluator, weights: ArrayLike) -> str:
    """With its constants worked out and its like terms gathered."""
    if not isinstance(evaluator, Graph):
        raise SettingError(f"only a graph has a formula, as the gp strategy evolves; this is {evaluator}")
    graph = evaluator.decode(weights)
    reused = [source for node in graph for source, _ in node.links if source >= len(evaluator.names)]
    if len(set(reused)) < len(reused) or any(node.operation in ("tanh", "relu") for node in graph):
        raise SettingError("this graph is a network, and has no formula: draw it with plots.network")
    # Multiplying out a bracket may let terms gather, or may only repeat its factor.
    texts = [_written(graph, evaluator.names, opens_brackets) for opens_brackets in (True, False)]
    return min(texts, key=lambda text: len(re.findall(r"[\w.]+", text)))
