"""Runs in words and as HTML. Colours come from the page, so that dark themes work."""

import json
from collections.abc import Mapping
from html import escape
from typing import Any

import numpy as np

from snowball.support import tabular
from snowball.support.limits import MAX_GENERATIONS

Columns = Mapping[str, np.ndarray]
_LEFT = 'style="text-align:left"'
_ENDS, _MOST_NAMED = 5, 3
_USUAL_TERMS = {"opening_plies": None, "random_moves": 0, "nodes": None, "book": None, "book_plies": None}


def special_terms(measure: Mapping[str, Any]) -> dict[str, Any]:
    """The settings in which the match against the yardstick is not the usual one."""
    return {key: measure[key] for key, usual in _USUAL_TERMS.items() if measure.get(key, usual) != usual}


def describe_field(against: object) -> str:
    """The yardstick, or the several of a field."""
    if not isinstance(against, list | tuple):
        return str(against)
    names = list(map(str, against))
    return f"a field of {len(names)}" if len(names) > _MOST_NAMED else " and ".join(names)


def describe_limit(depth: object, nodes: int | None = None) -> str:
    return f"{nodes:,} nodes" if isinstance(nodes, int) else f"depth {depth}"


def describe_terms(measure: Mapping[str, Any]) -> str:
    """The limit of the match against the yardstick, and whatever else is unusual in it."""
    terms = ", ".join(f"{key} {value}" for key, value in special_terms(measure).items() if key != "nodes")
    return describe_limit(measure.get("depth"), measure.get("nodes")) + (f" ({terms})" if terms else "")


def settings_text(table: object) -> str:
    """One of a recipe's tables on a line, such as `mirrored (pairs 96, sigma 0.1)`."""
    if not isinstance(table, Mapping):
        return str(table)
    options = ", ".join(f"{key} {value}" for key, value in table.items() if key != "kind")
    if "kind" not in table:
        return options
    return f"{table['kind']} ({options})" if options else str(table["kind"])


def _as_toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key} = {_as_toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value)


def describe_choices(chosen: Mapping[str, Any]) -> str:
    """A line of TOML for each of the recipe's tables."""
    tables: dict[str, Any] = {}
    for setting, value in chosen.items():
        section, dot, key = setting.partition(".")
        if not (key == "depth" and chosen.get(f"{section}.nodes")):  # which take its place
            tables[section] = {**tables.get(section, {}), key: value} if dot else value
    lines = (f"  {section} = {_as_toml(table)}" for section, table in tables.items())
    return "\n".join(["Chose these settings, which you can copy into a recipe and change:", *lines])


def _duration(seconds: float) -> str:
    if seconds >= 7200:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.0f} min" if seconds >= 120 else f"{seconds:.3g} s"


def latest_score(log: Columns) -> str:
    measured = np.flatnonzero(~np.isnan(log["score"]))
    if not measured.size:
        return "not measured yet"
    row = {name: column[measured[-1]] for name, column in log.items()}
    interval = f"{row['score_low']:.1%} to {row['score_high']:.1%}"
    return f"{row['score']:.1%} ({interval}) at generation {row['generation']:,}"


def how_far(done: int, recipe: Mapping[str, Any]) -> str:
    """A run that a budget ends has no number of generations to reach."""
    total = recipe.get("generations")
    return str(done) if total == MAX_GENERATIONS else f"{done} of {total}"


def _choosing(about: Mapping[str, Any]) -> dict[str, str]:
    if not (count := len(about.get("chosen") or ())):
        return {}
    games = about["trials"]["cost"]["games"] if about.get("trials") else 0
    return {"chosen": f"{count} settings" + f", in trials that took {games:,} of those games" * bool(games)}


def run_facts(about: Mapping[str, Any], log: Columns) -> dict[str, str]:
    recipe = about["recipe"]
    measure = recipe.get("measure")
    measure = measure if isinstance(measure, Mapping) else {}
    return {
        "recipe": f"{recipe.get('name')} ({recipe.get('game')}), seed {recipe.get('seed')}",
        "generations": how_far(log["generation"].max(initial=0), recipe),
        "training": f"{log['games'].sum():,} games in {_duration(np.nansum(log['seconds']))}",
        **_choosing(about),
        "yardstick": f"{describe_field(measure.get('against'))}, {describe_terms(measure)}",
        "score": latest_score(log),
        **{key: settings_text(recipe.get(key)) for key in ("evaluator", "strategy")},
    }


def facts_html(title: str, facts: Mapping[str, str], picture: str = "") -> str:
    rows = "".join(
        f"<tr><th {_LEFT}>{escape(name)}</th><td {_LEFT}>{escape(fact)}</td></tr>"
        for name, fact in facts.items()
    )
    return (
        # The classes keep Jupyter from reading dollar signs as mathematics.
        f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(title)}</b>'
        '<div style="display:flex;flex-wrap:wrap;gap:1.5em;align-items:center">'
        f'<table style="width:auto;margin:.4em 0">{rows}</table>{picture}</div></div>'
    )


def curve_svg(log: Columns) -> str:
    """A small learning curve, drawn without the second that importing matplotlib takes."""
    measured = np.isfinite(log["score"] + log["score_low"] + log["score_high"])
    if measured.sum() < 2:
        return ""
    generation = log["generation"][measured]
    across = 36 + 230 * generation / generation.max(initial=1)

    def points(column: str) -> list[str]:
        return [f"{x:.1f},{128 - 120 * y:.1f}" for x, y in zip(across, log[column][measured], strict=True)]

    rules = "".join(
        f'<path d="M36 {y}H266" stroke="currentColor" opacity=".2"/><text x="31" y="{y + 3}">{label}</text>'
        for y, label in ((8, "100%"), (68, "50%"), (128, "0%"))
    )
    band = " ".join(points("score_high") + points("score_low")[::-1])
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="272" height="146" font-size="10" text-anchor="end" '
        f'fill="currentColor" font-family="sans-serif" role="img"><title>score by generation</title>{rules}'
        f'<text x="266" y="142">generation {generation.max():,}</text>'
        f'<polygon points="{band}" fill="#1f77b4" opacity=".2"/>'
        f'<polyline points="{" ".join(points("score"))}" fill="none" stroke="#1f77b4" stroke-width="2"/>'
        "</svg>"
    )


def log_html(log: Columns) -> str:
    """The first and last few rows."""
    count = len(log["generation"])

    def cell(value: float) -> str:
        return "" if np.isnan(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"

    rows = [
        [cell(column[index]) for column in log.values()]
        for index in range(count)
        if not _ENDS <= index < count - _ENDS
    ]
    if count > 2 * _ENDS:
        rows.insert(_ENDS, ["…"] * len(log))
    return tabular.as_html(f"{count:,} generations", [list(log), *rows], names=0)
