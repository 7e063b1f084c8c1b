"""A board as data: its file, and the symmetries and picture that follow from it."""

BUILT_IN = ("18", "21", "21-diagonals", "23", "nine")
BOARD_HELP = f"{', '.join(BUILT_IN)} or a board's TOML file"
