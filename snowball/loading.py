"""From what a user types to a player.

NAME, RUN, RUN@GENERATION or FILE, each with an optional :DEPTH.
"""

import os
import re
from pathlib import Path

from snowball.catalogue import DEFAULT_GAME, evaluator_kinds, find_game, make_evaluator
from snowball.errors import FileError, SettingError, brief, unknown
from snowball.files.formats import POPULATION, read_archive
from snowball.game import Game
from snowball.player import Player, read_player
from snowball.runs.folder import DEFAULT_PARENT
from snowball.runs.population import Population, read_population
from snowball.runs.reader import Run, load_run

PlayerSpec = str | os.PathLike[str] | Player | Run


def built_in_names(game: Game) -> list[str]:
    """The evaluators that are players as they are, having no weights."""
    return [kind for kind in evaluator_kinds(game) if make_evaluator(game, kind).size == 0]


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
    raise unknown(f"{game.name} player", text, built_in_names(game))


def load_player(spec: PlayerSpec, depth: int | None = None, game: str | Game | None = None) -> Player:
    """A built-in name, a run folder (its latest best), `RUN@GENERATION`, or a player file.

    A `:DEPTH` at the end of `spec` wins over `depth`; with neither, the player searches 4 plies.
    `game` says which game a built-in name is for: checkers, if not given.
    """
    if isinstance(spec, Player | Run):
        player = (spec.best() if isinstance(spec, Run) else spec).with_depth(depth)
    elif isinstance(spec, str | os.PathLike):
        text, chosen = own_depth(os.fspath(spec))
        player = _from_text(text, find_game(game or DEFAULT_GAME)).with_depth(depth).with_depth(chosen)
    else:
        raise SettingError(f"a player is a name, a path, a run or a Player, not {brief(spec)}")
    if game is not None and player.game is not find_game(game):
        raise SettingError(f"{player.name} plays {player.game.name}, not {find_game(game).name}")
    return player


def _names_its_game(spec: PlayerSpec) -> bool:
    if not isinstance(spec, str):
        return True
    return os.path.exists(os.path.expanduser(_split(own_depth(spec)[0], "@")[0]))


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
