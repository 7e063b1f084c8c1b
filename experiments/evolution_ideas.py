"""What each idea adds to evolution alone: a short study in each game, against one of Snowball's own players.

    python experiments/evolution_ideas.py [GAME ...]

Each row leaves one idea out of the first.
"""

import argparse
from pathlib import Path

import snowball

HERE = Path(__file__).resolve().parent
PUBLISHED = HERE.parent / "generations" / "published"


def short(
    recipe: snowball.Recipe, generations: int, pairs: int, rate: float, measure: dict[str, object]
) -> snowball.Recipe:
    strategy = {"pairs": pairs, "rate": rate, "anneal": generations}
    measure = measure | {"every": generations, "games": 2}
    return recipe.replace(generations=generations, strategy=strategy, measure=measure)


def without_ideas(recipe: snowball.Recipe, more: dict[str, dict[str, object]]) -> dict[str, snowball.Recipe]:
    plain = {key: getattr(recipe.strategy, key) for key in ("pairs", "sigma", "rate", "anneal")}
    changes = {
        "all": {},
        "one step size": {"strategy": {"kind": "mirrored", **plain}},
        "no margin": {"fitness.margin": 0},
    }
    return {label: recipe.replace(change) for label, change in (changes | more).items()}


def othello() -> dict[str, snowball.Recipe]:
    measure = {"against": str(PUBLISHED / "othello@250"), "depth": 1, "final_games": 4000}
    recipe = short(snowball.Recipe(base="othello"), 500, 512, 0.1, measure)
    return without_ideas(recipe, {"random openings": {"search.random_plies": "all"}})


def checkers() -> dict[str, snowball.Recipe]:
    measure = {"against": str(PUBLISHED / "quick"), "depth": 4, "final_games": 1000}
    recipe = short(snowball.Recipe.load(HERE / "evolution-alone.toml"), 300, 64, 0.005, measure)
    more = {"no antisymmetry": {"evaluator.antisymmetric": False}, "no shifts": {"evaluator.patterns": "2x2"}}
    return without_ideas(recipe, more)


def morris() -> dict[str, snowball.Recipe]:
    recipe = snowball.Recipe(
        game="morris",
        population_every=0,
        evaluator={"kind": "n-tuple", "symmetric": True},
        strategy={"kind": "whitened", "sigma": 0.03},
        fitness={"margin": 0.2},
        search={"depth": 2, "opening_plies": 8, "max_plies": 50, "quiet_plies": 0},
    )
    measure = {"against": "improved", "depth": 2, "final_games": 2000}
    return without_ideas(short(recipe, 300, 128, 0.005, measure), {})


def main() -> None:
    studies = {"othello": othello, "checkers": checkers, "morris": morris}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("games", nargs="*", metavar="GAME", help=f"{', '.join(studies)} (default: all)")
    for game in parser.parse_args().games or studies:
        if game not in studies:
            parser.error(f"there is no study for {game}")
        print(snowball.study(studies[game](), seeds=[1, 2, 3], threads=1), flush=True)


if __name__ == "__main__":
    main()
