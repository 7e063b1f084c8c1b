"""A player with no limit but a game's clock."""

from snowball.players.player import Player


class PacedPlayer(Player):
    """It shares out its own time, so its name has no limit. Away from a clock, it is `unpaced` again."""

    def __init__(self, unpaced: Player) -> None:
        vars(self).update(vars(unpaced))
        self.unpaced = unpaced

    def with_name(self, name: str) -> "PacedPlayer":
        return PacedPlayer(self.unpaced.with_name(name))

    def __str__(self) -> str:
        return self.name
