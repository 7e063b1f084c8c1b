"""A graph that is a tree, written as a Python expression over its inputs' names."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from snowball.engine.evaluators.base import Evaluator
from snowball.engine.evaluators.graph import Graph, Node
from snowball.errors import SettingError

# A sum of terms: each one's text, with its factor. The constant's text is empty.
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
