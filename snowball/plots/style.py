"""What the plots share."""

from matplotlib.axes import Axes

SIZE = (7.0, 4.2)


def axes(ax: Axes | None) -> Axes:
    """The given Axes, or new ones that pyplot and notebooks will show."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=SIZE, layout="constrained")[1]


def literal(text: object) -> str:
    """A user's text, kept from being read as mathematics."""
    return str(text).replace("$", r"\$")


def tidy(ax: Axes) -> Axes:
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="y", alpha=0.25)
    return ax
