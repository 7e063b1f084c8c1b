"""A run of format 1 kept no origin, so its recipe is held against what its other files happen to say."""

import math
from typing import Any

from snowball.engine.evaluators.catalogue import evaluator_kinds, find_game
from snowball.errors import FileError
from snowball.evolution.recipe import Recipe
from snowball.players.runs.folder import Folder
from snowball.players.runs.writer import RunWriter
from snowball.players.specs import load_player, own_budget
from snowball.support.files.formats import PLAYER


def check_yardstick(folder: Folder, recipe: dict[str, Any]) -> None:
    game, against = find_game(recipe["game"]), own_budget(recipe["measure"]["against"])[0]
    copy = folder.inputs / "yardstick.npz"
    if copy.exists() and against in (*game.players, *evaluator_kinds(game)):
        played = load_player(copy).evaluator.kind
        if load_player(against, game=game).evaluator.kind != played:
            raise FileError(
                f"{folder.about} gives {against!r} for measure.against, but the run played {played}"
            )


def check_unrecorded(recipe: Recipe, writer: RunWriter) -> None:
    assert writer.checkpoint
    done, about = writer.checkpoint.generation, writer.folder.about
    best = writer.folder.best(done)
    seed = PLAYER.read_arrays(best)[0].get("origin", {}).get("seed") if best.exists() else None
    if seed not in (None, recipe.seed):
        raise FileError(f"{about} gives {recipe.seed} for seed, but the run was made with {seed}")
    check_yardstick(writer.folder, recipe.to_dict())
    logged = next((row.get("step_size") for row in writer.rows if row["generation"] == done), None)
    sigma = getattr(recipe.strategy, "sigma", 0)
    # Only these two log their sigma itself, and a spreadsheet may have rounded it.
    if (
        logged
        and recipe.strategy.kind in ("mirrored", "genetic")
        and not math.isclose(logged, sigma, rel_tol=0.01)
    ):
        raise FileError(f"{about} gives {sigma:g} for strategy.sigma, but log.csv has {logged:g}")
