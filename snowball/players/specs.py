"""From what a user types to a player.

NAME, RUN, RUN@GENERATION, FILE, FORMAT:FILE or MODULE:NAME, each with an optional :DEPTH, time or nodes.
"""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import astuple
from typing import NamedTuple

from snowball.engine.evaluators.base import Evaluator
from snowball.engine.evaluators.catalogue import (
    DEFAULT_GAME,
    OWN_CODE_HINT,
    built_in_games,
    evaluator_kinds,
    find_game,
    make_evaluator,
)
from snowball.engine.game.interface import Game
from snowball.engine.search.budget import SPELLING, Budget
from snowball.errors import FileError, SettingError, brief, unknown
from snowball.players.outside import OutsidePlayer, picks_moves
from snowball.players.player import PacedPlayer, Player, read_player
from snowball.players.runs.folder import DEFAULT_PARENT
from snowball.players.runs.population import Population, read_population
from snowball.players.runs.run import Run, load_run
from snowball.support.files.formats import POPULATION, read_archive
from snowball.support.files.text import as_typed, read_text, user_path
from snowball.support.importing import import_reference, is_importable, is_reference
from snowball.support.limits import DEFAULT_DEPTH, MAX_BOOK_BYTES
from snowball.support.streams import stream

_WEIGHTS = 13
_MAX_BYTES = 4096
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


def is_original_weights(path: str | os.PathLike[str]) -> bool:
    """Whether this file holds 13 numbers and nothing else."""
    try:
        text = read_text(path, _MAX_BYTES) if os.path.isfile(path) else ""
    except FileError:
        return False
    words = re.findall(r"[^\s,;]+", text)
    return len(words) == _WEIGHTS and all(map(_NUMBER.fullmatch, words))


class ForeignFile(NamedTuple):
    game: Game
    format: str
    path: str

    def read(self, name: str) -> Player:
        path = user_path(self.path)
        text = as_typed(read_text(path, MAX_BOOK_BYTES))
        try:
            evaluator, weights = self.game.player_formats[self.format](path, text)
            return Player(evaluator, weights, name=name, game=self.game)
        except (FileError, SettingError) as error:
            raise FileError(f"{self.path}: {error}") from None


def foreign_file(spec: str, game: Game) -> ForeignFile | None:
    """What `FORMAT:PATH` or a file's ending names, in this game or else in a built-in one."""
    scheme, _, rest = spec.partition(":")
    named = []
    if rest and scheme.isidentifier() and (os.path.isfile(rest) or not is_reference(spec)):
        named.append((scheme, rest))
    if (ending := os.path.splitext(spec)[1].lower()) not in ("", ".npz") and os.path.isfile(user_path(spec)):
        named.append((ending, spec))
    # With no name to look up, the other games are not even imported.
    found = (ForeignFile(each, *name) for name in named for each in (game, *built_in_games()))
    return next((file for file in found if file.format in file.game.player_formats), None)


PlayerSpec = str | os.PathLike[str] | Player | Run | Evaluator
Contestant = Player | OutsidePlayer
_OWN_BUDGET = Budget()
_SHARED_SCHEME = "hub"  # `hub:NAME` meant a user's module before it meant a program


class OtherGame(SettingError):
    """A built-in name is another game's. `reason` leaves out the advice, for commands that have no --game."""

    def __init__(self, reason: str, game: str) -> None:
        super().__init__(reason, game)
        self.reason, self.game = reason, game

    def __str__(self) -> str:
        return f"{self.reason}: add --game {self.game}"


def built_in_names(game: Game) -> list[str]:
    """The players that come with the game, and the evaluators that need no weights."""
    return [*game.players, *(kind for kind in evaluator_kinds(game) if make_evaluator(game, kind).size == 0)]


def default_player(game: str | Game | None) -> str:
    """Who plays or analyses when the user names nobody."""
    chosen = find_game(game or DEFAULT_GAME)
    if "champion" in chosen.players:
        return "champion"
    return "improved" if chosen.original and chosen.original.name == "morris" else "material"


def _split(text: str, ending: str) -> tuple[str, str | None]:
    found = None if os.path.exists(text) else re.fullmatch(rf"(.+){ending}", text)
    return (found[1], found[2]) if found else (text, None)


def _own_generation(spec: str) -> tuple[str, int | None]:
    place, generation = _split(spec, "@(-?[0-9]{1,18})")
    return place, None if generation is None else int(generation)


def own_budget(spec: str) -> tuple[str, Budget]:
    """Split the `:DEPTH`, time or nodes, if any, from a spec."""
    name, budget = _split(spec, f":({SPELLING})")
    return name, Budget.parse(budget or "")


def _from_text(text: str, game: Game) -> Player:
    if text in game.players:
        return read_player(game.players[text], name=text)
    if text in evaluator_kinds(game):
        evaluator = make_evaluator(game, text)
        if evaluator.size == 0:
            evaluator.verify()
            return Player(evaluator)
        if not os.path.exists(text):
            raise SettingError(f"{text} needs weights: evolve some, then give the run's folder as the player")
    place, generation = _own_generation(text)
    path = user_path(place)
    if place and os.path.isdir(path):
        return load_run(path).best(generation)
    if generation is None and os.path.isfile(path):
        if is_original_weights(path):
            raise FileError(
                f"{place} is a weight file of the original Snowball, whose 13 numbers tune a different "
                "search and do not carry over: evolve a new player"
            )
        return read_player(path, name=place)
    if place and os.path.isdir(DEFAULT_PARENT / place):
        raise FileError(
            f"there is no run folder {place!r} here: did you mean {str(DEFAULT_PARENT / text)!r}?"
        )
    if re.search(r"[/\\.@]", text):
        raise FileError(
            f"there is no {'player file or ' * (generation is None)}run folder {brief(place, 200)}"
        )
    if game.original and text in game.original.players:
        raise SettingError(f"{game.name} has no {text}: evolve a player for it, and give the run's folder")
    for other in built_in_games():
        if text in built_in_names(other):
            raise OtherGame(f"{text} plays {other.name}, not {game.name}", other.name)
    raise unknown(f"{game.name} player", text, built_in_names(game))


def _from_object(thing: object, game: str | Game | None) -> Contestant:
    if isinstance(thing, PacedPlayer):
        return thing.unpaced
    if isinstance(thing, Player | OutsidePlayer):
        return thing
    if isinstance(thing, Run):
        return thing.best()
    if isinstance(thing, Evaluator):
        return Player(thing, thing.initial_weights(stream(0, "founders")))
    if isinstance(thing, type):
        raise SettingError(f"{thing.__name__} is a class: give an object of it as the player")
    if picks_moves(thing):
        return OutsidePlayer(thing, _game_of(thing) or find_game(game or DEFAULT_GAME))
    raise SettingError(
        "a player is a name, a path, a run, an evaluator, or an object with choose(board), "
        f"not {brief(thing)}"
    )


def _game_of(thing: object) -> Game | None:
    game = getattr(thing, "game", None)
    return game if isinstance(game, Game) else None


def outsider_game(text: str, game: Game) -> Game | None:
    """The game, this or a built-in one, for which `text` names another program, as `hub:COMMAND` does."""
    scheme, _, rest = text.partition(":")
    if rest and scheme in game.outsiders and scheme != _SHARED_SCHEME:
        return game
    if not (rest and scheme.isidentifier()) or os.path.exists(text):
        return None
    if is_reference(text) and is_importable(scheme):
        return None
    if scheme in game.outsiders:
        return game
    return next((other for other in built_in_games() if scheme in other.outsiders), None)


def _object_named(text: str, game: str | Game | None) -> object:
    chosen, (scheme, _, rest) = find_game(game or DEFAULT_GAME), text.partition(":")
    if (owner := outsider_game(text, chosen)) is chosen:
        return chosen.outsiders[scheme](rest)
    if owner:
        raise SettingError(
            f"{brief(text)} cannot play {chosen.name}: {scheme} is a protocol for {owner.name}"
        )
    if file := foreign_file(text, chosen):
        return file.read(text)
    return import_reference(text) if is_reference(text) else _from_text(text, chosen)


def load_contestant(
    spec: object, game: str | Game | None = None, budget: Budget = _OWN_BUDGET, has_clock: bool = False
) -> Contestant:
    """As `load_player`, or else an outside player. A clock, like a budget, replaces a `Player`'s limits."""
    own = _OWN_BUDGET
    if isinstance(spec, str | os.PathLike) and not isinstance(spec, Run):
        text, own = own_budget(os.fspath(spec))
        spec = _object_named(text, game)
    if game is not None and isinstance(spec, Evaluator):
        spec = spec.for_game(find_game(game))
    player = _from_object(spec, game)
    if game is not None and player.game is not find_game(game):
        raise SettingError(f"{player.name} plays {player.game.name}, not {find_game(game).name}")
    if isinstance(player, Player):
        is_paced = has_clock and not (own or budget)
        return PacedPlayer(player) if is_paced else player.with_budget(*astuple(own or budget))
    if own and not player.takes_limits:
        raise SettingError(f"{player} is an outside player, and sets its own depth or time")
    usual = _OWN_BUDGET if has_clock else player.budget or Budget(DEFAULT_DEPTH)
    return player.told(own or player.own_budget or budget or usual)


def load_player(
    spec: PlayerSpec,
    depth: int | None = None,
    game: str | Game | None = None,
    *,
    seconds: float | None = None,
    nodes: int | None = None,
) -> Player:
    """A built-in name, a run folder (its latest best), `RUN@GENERATION`, a player file, or your own
    evaluator, as itself or as `module:name`.

    `depth`, `seconds` and `nodes` limit each move, unless `spec` ends with its own, such as `:6`, `:0.5s`
    or `:20000n`; with none, the player searches 4 plies. `game` says which game a built-in name is for.
    """
    player = load_contestant(spec, game, Budget(depth, seconds, nodes))
    if isinstance(player, OutsidePlayer):
        raise SettingError(
            f"{player.name} only picks moves, so it can play but not be used here; "
            "to make a function an evaluator, decorate it with snowball.kit.evaluator"
        )
    return player


def load_named_player(spec: str, usual: Budget, game: Game) -> Player:
    """For a name that came from a recipe, which must not run code, and must repeat."""
    name, budget = own_budget(spec)
    scheme, colon, _ = name.partition(":")
    if colon and scheme in game.outsiders:
        raise SettingError(f"a recipe runs no code, so it cannot name the outside player {brief(spec)}")
    if is_reference(name) and not foreign_file(name, game):
        raise SettingError(
            f"a recipe runs no code, so it cannot name {brief(spec)}: give its bare name{OWN_CODE_HINT}"
        )
    if budget.seconds:
        raise SettingError(f"a run must repeat, so {brief(spec)} cannot play by time: give a depth or nodes")
    return load_player(spec, usual.depth, game, nodes=usual.nodes)


def own_game(spec: object) -> Game | None:
    """The game that a spec is for, unless it could be for any."""
    if isinstance(spec, str | os.PathLike) and not isinstance(spec, Run):
        text = own_budget(os.fspath(spec))[0]
        if file := foreign_file(text, find_game(DEFAULT_GAME)):
            return file.game
        if not (is_reference(text) or os.path.exists(user_path(_own_generation(text)[0]))):
            return None
        spec = _object_named(text, None)
    return _game_of(spec.best() if isinstance(spec, Run) else spec)


def load_contestants(
    specs: Sequence[object], budget: Budget, game: str | Game | None, has_clock: bool = False
) -> list[Contestant]:
    """Players of one game. With no `game`, built-in names follow the first saved player."""
    if not game and (games := list(filter(None, map(own_game, specs)))):
        # A user's evaluator follows a saved player to a variant of its game.
        game = next((each for each in games if each.original is games[0]), games[0])
    return [load_contestant(spec, game, budget, has_clock) for spec in specs]


def load_population(
    spec: PlayerSpec | Population, game: Game, of_one: Callable[[Player], Population] = Population.of
) -> tuple[Population, str]:
    """A saved population, or any player as a population of one; and a lasting name for it."""
    if isinstance(spec, Population):
        return spec, repr(spec)
    is_file = (
        isinstance(spec, str | os.PathLike) and os.path.isfile(spec) and not foreign_file(str(spec), game)
    )
    if is_file and not is_original_weights(str(spec)) and POPULATION.describes(read_archive(str(spec))[0]):
        return read_population(str(spec)), str(spec)
    player = load_player(spec, game=game)
    return of_one(player), player.name
