"""From what a user types to a player.

NAME, RUN, RUN@GENERATION, FILE or MODULE:NAME, each with an optional :DEPTH.
"""

import os
import re
from pathlib import Path

from snowball.catalogue import (
    DEFAULT_GAME,
    OWN_CODE_HINT,
    built_in_games,
    evaluator_kinds,
    find_game,
    make_evaluator,
)
from snowball.errors import FileError, SettingError, brief, unknown
from snowball.evaluator import Evaluator
from snowball.files.formats import POPULATION, read_archive
from snowball.game import Game
from snowball.importing import import_reference, is_reference
from snowball.player import Player, read_player
from snowball.runs.folder import DEFAULT_PARENT
from snowball.runs.population import Population, read_population
from snowball.runs.reader import Run, load_run
from snowball.streams import stream

PlayerSpec = str | os.PathLike[str] | Player | Run | Evaluator


def built_in_names(game: Game) -> list[str]:
    """The evaluators that are players as they are, having no weights."""
    return [kind for kind in evaluator_kinds(game) if make_evaluator(game, kind).size == 0]


def default_player(game: str | Game | None) -> str:
    """Who plays or analyses when the user names nobody."""
    return "material"


def _split(text: str, separator: str) -> tuple[str, int | None]:
    found = None if os.path.exists(text) else re.fullmatch(rf"(.+){separator}(-?[0-9]{{1,18}})", text)
    return (found[1], int(found[2])) if found else (text, None)


def own_depth(spec: str) -> tuple[str, int | None]:
    """Split the `:DEPTH`, if any, from a spec."""
    return _split(spec, ":")


def _from_text(text: str, game: Game) -> Player:
    if text in evaluator_kinds(game):
        evaluator = make_evaluator(game, text)
        if evaluator.size == 0:
            return Player(evaluator)
        if not os.path.exists(text):
            raise SettingError(f"{text} needs weights: evolve some, then give the run's folder as the player")
    place, generation = _split(text, "@")
    path = Path(os.path.expanduser(place))
    if place and os.path.isdir(path):
        return load_run(path).best(generation)
    if generation is None and os.path.isfile(path):
        return read_player(path, name=place)
    if place and os.path.isdir(DEFAULT_PARENT / place):
        raise FileError(
            f"there is no run folder {place!r} here: did you mean {str(DEFAULT_PARENT / text)!r}?"
        )
    if re.search(r"[/\\.@]", text):
        raise FileError(
            f"there is no {'player file or ' * (generation is None)}run folder {brief(place, 200)}"
        )
    for other in built_in_games():
        if text in built_in_names(other):
            raise SettingError(f"{text} plays {other.name}, not {game.name}: add --game {other.name}")
    raise unknown(f"{game.name} player", text, built_in_names(game))


def _from_object(thing: object) -> Player:
    if isinstance(thing, Player):
        return thing
    if isinstance(thing, Run):
        return thing.best()
    if isinstance(thing, Evaluator):
        return Player(thing, thing.initial_weights(stream(0, "founders")))
    hint = "; decorate a function with snowball.kit.evaluator" if callable(thing) else ""
    raise SettingError(
        f"a player is a name, a path, a run, a Player or an evaluator, not {brief(thing)}{hint}"
    )


def load_player(spec: PlayerSpec, depth: int | None = None, game: str | Game | None = None) -> Player:
    """A built-in name, a run folder (its latest best), `RUN@GENERATION`, a player file, or your own
    evaluator, as itself or as `module:name`.

    A `:DEPTH` at the end of `spec` wins over `depth`; with neither, the player searches 4 plies.
    `game` says which game a built-in name is for: checkers, if not given.
    """
    if isinstance(spec, str | os.PathLike) and not isinstance(spec, Run):
        text, chosen = own_depth(os.fspath(spec))
        if is_reference(text):
            player = _from_object(import_reference(text))
        else:
            player = _from_text(text, find_game(game or DEFAULT_GAME))
        player = player.with_depth(depth).with_depth(chosen)
    else:
        player = _from_object(spec).with_depth(depth)
    if game is not None and player.game is not find_game(game):
        raise SettingError(f"{player.name} plays {player.game.name}, not {find_game(game).name}")
    return player


def load_named_player(spec: str, depth: int, game: Game) -> Player:
    """For a name that came from a data file, which must not run code."""
    if is_reference(own_depth(spec)[0]):
        raise SettingError(
            f"a recipe runs no code, so it cannot name {brief(spec)}: give its bare name{OWN_CODE_HINT}"
        )
    return load_player(spec, depth, game)


def _names_its_game(spec: PlayerSpec) -> bool:
    if not isinstance(spec, str):
        return True
    text = own_depth(spec)[0]
    return is_reference(text) or os.path.exists(os.path.expanduser(_split(text, "@")[0]))


def load_players(specs: list[PlayerSpec], depth: int | None, game: str | Game | None) -> list[Player]:
    """Players of one game. With no `game`, built-in names follow the first saved player."""
    if game is None:
        game = next((load_player(spec).game for spec in specs if _names_its_game(spec)), None)
    return [load_player(spec, depth, game) for spec in specs]


def load_population(spec: PlayerSpec | Population, game: Game) -> tuple[Population, str]:
    """A saved population, or any player as a population of one; and a lasting name for it."""
    if isinstance(spec, Population):
        return spec, repr(spec)
    is_file = isinstance(spec, str | os.PathLike) and os.path.isfile(spec)
    if is_file and POPULATION.describes(read_archive(str(spec))[0]):
        return read_population(str(spec)), str(spec)
    player = load_player(spec, game=game)
    return Population.of(player), player.name
