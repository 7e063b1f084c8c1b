"""From what a user types to a player.

`parse_spec` says what a name stands for, by its prefix and its suffix. Everything else goes by what it says.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from typing import Literal, NamedTuple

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
from snowball.engine.search.catalogue import find_search
from snowball.errors import FileError, SettingError, SnowballError, brief, unknown
from snowball.players.genomes import Genome, Weights
from snowball.players.outside import OutsidePlayer, picks_moves
from snowball.players.player import PacedPlayer, Player, read_player
from snowball.players.runs.folder import DEFAULT_PARENT
from snowball.players.runs.population import Population, read_population
from snowball.players.runs.run import Run, load_run
from snowball.support.files.formats import POPULATION, read_archive
from snowball.support.files.text import as_typed, read_text, user_path
from snowball.support.importing import import_reference, is_reference
from snowball.support.limits import DEFAULT_DEPTH, MAX_BOOK_BYTES
from snowball.support.streams import stream

PlayerSpec = str | os.PathLike[str] | Player | Run | Evaluator
Contestant = Player | OutsidePlayer
_NO_BUDGET = Budget()
_ORIGINAL_WEIGHTS, _ORIGINAL_BYTES = 13, 4096
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


class Spec(NamedTuple):
    """What a name stands for. The kinds are in the order in which they are tried:

    `hub:COMMAND` is a program, `FORMAT:FILE` or `FILE.FORMAT` is foreign, `MODULE:NAME` is code, `champion`
    is built-in, `RUN` or `RUN@GENERATION` is a run, and a file is a player's or a population's.
    """

    kind: Literal["program", "foreign", "code", "built-in", "run", "file", "unknown"]
    name: str  # as it was typed, less its limits
    path: str = ""  # or what follows a program's prefix
    generation: int | None = None
    format: str = ""  # the prefix or suffix that a game has claimed
    game: Game | None = None  # and that game
    budget: Budget = _NO_BUDGET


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
    return find_game(game or DEFAULT_GAME).default_player


def _split(text: str, ending: str) -> tuple[str, str | None]:
    """A path that exists is taken whole, however it ends."""
    found = None if os.path.exists(text) else re.fullmatch(rf"(.+){ending}", text)
    return (found[1], found[2]) if found else (text, None)


def own_budget(spec: str) -> tuple[str, Budget]:
    """Split the `:DEPTH`, time or nodes, if any, from a spec."""
    name, budget = _split(spec, f":({SPELLING})")
    return name, Budget.parse(budget or "")


def _games(game: Game) -> Iterator[Game]:
    """This game, and then the built-in ones, which are imported only if they are reached."""
    yield game
    yield from built_in_games()


def _outsider_game(name: str, game: Game) -> Game | None:
    """The game whose protocol a name starts with, as `hub:COMMAND` does."""
    prefix, _, rest = name.partition(":")
    if not (rest and prefix.isidentifier()):
        return None
    return next((each for each in _games(game) if prefix in each.outsiders), None)


def _foreign_file(name: str, game: Game) -> Spec | None:
    """A player in another program's format, named by `FORMAT:FILE` or by the file's ending."""
    (prefix, _, rest), suffix = name.partition(":"), os.path.splitext(name)[1].lower()
    paths = {}
    if rest and prefix.isidentifier() and (os.path.isfile(rest) or not is_reference(name)):
        paths[prefix] = rest
    if suffix not in ("", ".npz") and os.path.isfile(user_path(name)):
        paths[suffix] = name
    for form, path in paths.items():
        for each in _games(game):
            if form in each.player_formats:
                return Spec("foreign", name, path, format=form, game=each)
    return None


def _parse_name(name: str, game: Game) -> Spec:
    if owner := _outsider_game(name, game):
        prefix, _, rest = name.partition(":")
        return Spec("program", name, rest, format=prefix, game=owner)
    if foreign := _foreign_file(name, game):
        return foreign
    if is_reference(name):
        return Spec("code", name)
    if name in game.players or (name in evaluator_kinds(game) and make_evaluator(game, name).size == 0):
        return Spec("built-in", name)
    path, number = _split(name, "@(-?[0-9]{1,18})")
    generation = None if number is None else int(number)
    if path and os.path.isdir(user_path(path)):
        return Spec("run", name, path, generation)
    is_file = generation is None and os.path.isfile(user_path(path))
    return Spec("file" if is_file else "unknown", name, path, generation)


def parse_spec(thing: object, game: str | Game | None) -> Spec | None:
    """None for anything but a name or a path. It opens no player, and runs none of the user's code."""
    if not isinstance(thing, str | os.PathLike) or isinstance(thing, Run):
        return None
    name, budget = own_budget(os.fspath(thing))
    return _parse_name(name, find_game(game or DEFAULT_GAME))._replace(budget=budget)


def is_original_weights(path: str | os.PathLike[str]) -> bool:
    """Whether this file holds 13 numbers and nothing else, as one of the original Snowball does."""
    try:
        text = read_text(path, _ORIGINAL_BYTES) if os.path.isfile(path) else ""
    except FileError:
        return False
    words = re.findall(r"[^\s,;]+", text)
    return len(words) == _ORIGINAL_WEIGHTS and all(map(_NUMBER.fullmatch, words))


def _read_foreign(spec: Spec, game: Game) -> Player:
    path = user_path(spec.path)
    text = as_typed(read_text(path, MAX_BOOK_BYTES))
    try:
        evaluator, weights = game.player_formats[spec.format](path, text)
        player = Player(evaluator, weights, name=spec.name, game=game)
        # Such a file has no budget, but the players published for a greedy game are made for one ply.
        return player.measured_at(Budget(1)) if game.greedy else player
    except (FileError, SettingError) as error:
        raise FileError(f"{spec.path}: {error}") from None


def _not_found(spec: Spec, game: Game) -> SnowballError:
    """What the user most likely meant, and why that is no player."""
    name, path = spec.name, spec.path
    if name in evaluator_kinds(game):
        return SettingError(f"{name} needs weights: evolve some, then give the run's folder as the player")
    if path and os.path.isdir(DEFAULT_PARENT / path):
        meant = str(DEFAULT_PARENT / name)
        return FileError(f"there is no run folder {path!r} here: did you mean {meant!r}?")
    if re.search(r"[/\\.@]", name):
        wanted = "player file or run folder" if spec.generation is None else "run folder"
        return FileError(f"there is no {wanted} {brief(path, 200)}")
    if game.original and name in game.original.players:
        return SettingError(f"{game.name} has no {name}: evolve a player for it, and give the run's folder")
    for other in built_in_games():
        if name in built_in_names(other):
            return OtherGame(f"{name} plays {other.name}, not {game.name}", other.name)
    return unknown(f"{game.name} player", name, built_in_names(game))


def _open(spec: Spec, game: Game) -> object:
    """The thing that a spec stands for. Code may stand for anything."""
    owner = spec.game or game
    match spec.kind:
        case "program" if owner is not game:
            raise SettingError(
                f"{brief(spec.name)} cannot play {game.name}: {spec.format} is a protocol for {owner.name}"
            )
        case "program":
            return game.outsiders[spec.format](spec.path)
        case "foreign":
            return _read_foreign(spec, owner)
        case "code":
            return import_reference(spec.name)
        case "built-in" if spec.name in game.players:
            return read_player(game.players[spec.name], spec.name)
        case "built-in":
            evaluator = make_evaluator(game, spec.name)
            evaluator.verify()
            return Player(evaluator)
        case "run":
            return load_run(user_path(spec.path)).best(spec.generation)
        case "file" if is_original_weights(user_path(spec.path)):
            raise FileError(
                f"{spec.path} is a weight file of the original Snowball, whose 13 numbers tune a different "
                "search and do not carry over: evolve a new player"
            )
        case "file":
            return read_player(user_path(spec.path), spec.path, check_code=True)
    raise _not_found(spec, game)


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


class _Opened(NamedTuple):
    player: Contestant
    suffix: Budget  # the limits at the end of its name
    was_player: bool  # it was given as a `Player`


def _opened(spec: object, game: str | Game | None) -> _Opened:
    suffix, was_player = _NO_BUDGET, isinstance(spec, Player)
    if parsed := parse_spec(spec, game):
        spec, suffix = _open(parsed, find_game(game or DEFAULT_GAME)), parsed.budget
    if game is not None and isinstance(spec, Evaluator):
        spec = spec.for_game(find_game(game))
    player = _from_object(spec, game)
    if game is not None and player.game is not find_game(game):
        raise SettingError(f"{player.name} plays {player.game.name}, not {find_game(game).name}")
    if suffix and isinstance(player, OutsidePlayer) and not player.takes_limits:
        raise SettingError(f"{player} is an outside player, and sets its own depth or time")
    if suffix and isinstance(player, Player) and player.evaluator.plays_out:
        find_search(None, player.evaluator, suffix)  # which refuses a depth or a time
    return _Opened(player, suffix, was_player)


def _limited(opened: _Opened, budget: Budget, has_clock: bool, shared: Budget, usual: Budget) -> Contestant:
    """The first that there is of: its name's limits, the command's `budget` or clock, its own limits, the
    `shared` ones of a stored opponent, and the command's `usual` ones."""
    player, suffix, was_player = opened
    if isinstance(player, OutsidePlayer):
        untold = _NO_BUDGET if has_clock else player.budget or shared or usual or Budget(DEFAULT_DEPTH)
        return player.told(suffix or player.own_budget or budget or untold)
    if has_clock and not (suffix or budget or player.evaluator.plays_out):
        return PacedPlayer(player)
    untold = player.own_budget or shared or (_NO_BUDGET if was_player else usual)
    return player.with_budget(*astuple(suffix or budget or untold))


def _shared_budget(players: Iterable[Contestant]) -> Budget:
    """For those with no budget of their own: that of the first player who was stored with one."""
    stored = (player.stored_budget for player in players if isinstance(player, Player))
    return next(filter(None, stored), _NO_BUDGET)


def load_contestant(
    spec: object, game: str | Game | None = None, budget: Budget = _NO_BUDGET, usual: Budget = _NO_BUDGET
) -> Contestant:
    """As `load_player`, or else an outside player. `usual` is for a name that has no budget of its own."""
    return _limited(_opened(spec, game), budget, False, _NO_BUDGET, usual)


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
    or `:20000n`. With none, the player has the budget that it was stored with, or else searches 4 plies.
    `game` says which game a built-in name is for.
    """
    return load_searcher(spec, game, Budget(depth, seconds, nodes))


def load_searcher(
    spec: object, game: str | Game | None, budget: Budget, usual: Budget = _NO_BUDGET
) -> Player:
    """As `load_contestant`, for where an outside player will not do."""
    player = load_contestant(spec, game, budget, usual)
    if isinstance(player, OutsidePlayer):
        raise SettingError(
            f"{player.name} only picks moves, so it can play but not be used here; "
            "to make a function an evaluator, decorate it with snowball.kit.evaluator"
        )
    return player


def load_named_player(spec: str, game: Game) -> Player:
    """For a name that came from a recipe, which must not run code."""
    kind = _parse_name(own_budget(spec)[0], game).kind
    if kind == "program":
        raise SettingError(f"a recipe runs no code, so it cannot name the outside player {brief(spec)}")
    if kind == "code":
        raise SettingError(
            f"a recipe runs no code, so it cannot name {brief(spec)}: give its bare name{OWN_CODE_HINT}"
        )
    return load_player(spec, game=game)


def own_game(spec: object) -> Game | None:
    """The game that a spec is for, unless it could be for any."""
    if parsed := parse_spec(spec, DEFAULT_GAME):
        if parsed.kind == "foreign":
            return parsed.game
        if parsed.kind not in ("code", "run", "file"):
            return None
        spec = _open(parsed, find_game(DEFAULT_GAME))
    return _game_of(spec.best() if isinstance(spec, Run) else spec)


def load_contestants(
    specs: Sequence[object],
    budget: Budget,
    game: str | Game | None,
    has_clock: bool = False,
    usual: Budget = _NO_BUDGET,
) -> list[Contestant]:
    """Players of one game. With no `game`, built-in names follow the first saved player."""
    if not game and (games := list(filter(None, map(own_game, specs)))):
        # A user's evaluator follows a saved player to a variant of its game.
        game = next((each for each in games if each.original is games[0]), games[0])
    field = [_opened(spec, game) for spec in specs]
    shared = _shared_budget(each.player for each in field)
    return [_limited(each, budget, has_clock, shared, usual) for each in field]


def load_population(
    spec: PlayerSpec | Population, game: Game, kind: type[Genome] = Weights
) -> tuple[Population, str]:
    """A saved population, or any player as a population of one of this `kind`; and a lasting name for it."""
    if isinstance(spec, Population):
        return spec, repr(spec)
    if (parsed := parse_spec(spec, game)) and parsed.kind == "file":
        path = user_path(parsed.path)
        if not is_original_weights(path) and POPULATION.describes(read_archive(path)[0]):
            return read_population(path), parsed.path
    player = load_player(spec, game=game)
    return Population.of(player, kind), player.name
