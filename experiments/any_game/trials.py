"""The trials by hand from which each game's rivals were chosen: six that evolve, and six that learn."""

from pathlib import Path
from typing import Any

import snowball
from experiments.games import ataxx, connect4, five

GAMES = ("checkers", "othello", "morris", connect4.GAME.name, ataxx.GAME.name, five.GAME.name)
_ROOT = Path(__file__).parents[2]
_OPENINGS = {
    "checkers": [4, 20],
    "othello": [8, 30],
    "morris": [4, 8],
    "connect4": [4, 6],
    "ataxx": [4, 20],
    "five": [3, 12],
}
_MATERIAL = {"checkers": 1, "morris": 1, "ataxx": 0.2}
_MARGIN = {"checkers": 0.2, "morris": 0.15, "othello": 0.1}
# For evolution: patterns, plies and sigma.
_TUPLES = {
    "checkers": [("1x1 + * 2x2", 2, 0.03), ("1x1 + * 3x2", 2, 0.02)],
    "othello": [("2", 2, 0.1), ("3", 2, 0.1)],
    "morris": [("lines", 2, 0.025), ("lines + * 2x2", 1, 0.02)],
    "connect4": [("1x1 + * run 4", 2, 0.1), ("1x1 + * 2x2 + * run 4", 2, 0.1), ("2 + * run 4", 3, 0.1)],
    "ataxx": [("1x1 + * 2x2", 2, 0.002), ("1x1 + * 2x2", 2, 0.006), ("1x1 + * 2x2 + * run 3", 2, 0.003)],
    "five": [("1x1 + * run 4", 1, 0.1), ("1x1 + * run 4", 2, 0.1), ("1x1 + * run 5", 1, 0.1)],
}
# The published runs whose recipes were tuned for one game.
_TUNED = {
    "checkers": ("evolution-alone-seed-1", "checkers-champion"),
    "othello": ("othello", "othello-champion"),
    "morris": ("morris", "morris-champion"),
}


def _fixed(name: str, game: str) -> snowball.Recipe:
    file = _ROOT / (
        "benchmarks/quick.toml" if name == "quick" else f"experiments/any_game/released/{name}.toml"
    )
    stored = None if file.exists() else snowball.load_run(_ROOT / "generations/published" / name).recipe
    recipe = snowball.Recipe.load(stored or file).closed()
    return recipe.replace(game=game)


def _search(game: str, depth: int) -> dict[str, Any]:
    return {"depth": depth, "opening_plies": _OPENINGS[game], "max_plies": 160, "quiet_plies": 30}


def _evolving(game: str, network: dict[str, Any], depth: int, sigma: float) -> snowball.Recipe:
    kind = {"kind": "whitened", "damping": 0.5} if "patterns" in network else {"kind": "mirrored"}
    pairs = 64 if game in ("ataxx", "five") else 512
    return snowball.Recipe(
        game=game,
        evaluator={"antisymmetric": True, "symmetric": True, "material": _MATERIAL.get(game, 0), **network},
        strategy={**kind, "pairs": pairs, "sigma": sigma, "rate": sigma / 5},
        fitness={"margin": _MARGIN.get(game, 0)},
        search=_search(game, depth),
    )


def _learning(game: str, network: dict[str, Any], depth: int) -> snowball.Recipe:
    rate = 0.004 if "patterns" in network else 0.002
    return snowball.Recipe(
        game=game,
        evaluator={"symmetric": True, "material": _MATERIAL.get(game, 0), **network},
        strategy={
            "kind": "lifetime",
            "population": 1,
            "survivors": 1,
            "rate": rate,
            "rate_mutation": 0,
            "trace": 0.6,
            "passes": 2,
        },
        fitness={"rounds": 128, "both_colours": False},
        search=_search(game, depth) | {"random_moves": 0.03},
    )


def _tuples(patterns: str, **more: Any) -> dict[str, Any]:
    return {"kind": "n-tuple", "patterns": patterns, **more}


def evolving(game: str) -> dict[str, snowball.Recipe]:
    sigma = {"checkers": 0.03, "morris": 0.03, "ataxx": 0.004}.get(game, 0.1)
    twins = {"kind": "dense", "hidden": [16], "symmetric": False}
    return {
        "quick of 5674165": _fixed("quick", game),
        **{
            f"{name.removesuffix('-seed-1')} of 5674165": _fixed(name, game)
            for name in _TUNED.get(game, ())[:1]
        },
        "dense twins, 2 plies": _evolving(game, twins, 2, max(sigma, 0.02)),
        "1x1 + * 2x2, 1 ply": _evolving(game, _tuples("1x1 + * 2x2"), 1, sigma),
        **{
            f"{patterns}, depth {depth}, sigma {size}": _evolving(game, _tuples(patterns), depth, size)
            for patterns, depth, size in _TUPLES[game]
        },
    }


def learning(game: str) -> dict[str, snowball.Recipe]:
    """The last three are the same in every game, and so show what any one network would get."""
    width = {"checkers": 128, "morris": 64, "connect4": 64}.get(game, 16)
    tuned = {f"{name} of 5674165": _fixed(name, game) for name in _TUNED.get(game, ())[1:]}
    return {
        "champion of 5674165": _fixed("champion", game),
        **(tuned or {"3x2 + 4, 1 ply": _learning(game, _tuples("3x2 + 4"), 1)}),
        "antisymmetric 1x1 + * 3x2, 1 ply": _learning(game, _tuples("1x1 + * 3x2", antisymmetric=True), 1),
        "nnue": _learning(game, {"kind": "nnue", "hidden": [width, 16]}, 2),
        "tuples": _learning(game, _tuples("3x2 + 4"), 2),
        "shared tuples": _learning(game, _tuples("1x1 + * 3x2 + * run 5"), 2),
    }
