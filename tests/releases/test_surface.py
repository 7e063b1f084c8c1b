"""A program written against a release keeps working."""

import json

import pytest

import snowball
from tests.paths import DATA
from tests.releases.surface import surface

VARIADIC = ("VAR_POSITIONAL", "VAR_KEYWORD")
# These now depend on the Morris board. On the default one, None means the same, as the Morris tests show.
NOW_NONE = {("rules", "'published'"), ("pieces", "8")}


def takes_the_same_calls(old, new):
    """Old parameters keep their places and defaults, and new ones are optional."""
    by_name = {name: (place, kind, default) for place, (name, kind, *default) in enumerate(new)}
    for place, (name, kind, *default) in enumerate(old):
        new_place, new_kind, new_default = by_name.pop(name, (None, None, None))
        default = ["None"] if (name, *default) in NOW_NONE and new_default == ["None"] else default
        has_moved = new_place != place and kind.startswith("POSITIONAL")
        if new_kind != kind or has_moved or (default and new_default != default):
            return False
    return all(default or kind in VARIADIC for _, kind, default in by_name.values())


def is_kept(old, new):
    if isinstance(old, list):
        return isinstance(new, list) and takes_the_same_calls(old, new)
    # A positional argument may come to take more values.
    return new == old or (old, new) in (("?", "*"), ("None", "?"))


@pytest.mark.parametrize(
    "file", sorted(DATA.glob("release-*/surface.json")), ids=lambda file: file.parent.name
)
def test_every_name_parameter_flag_and_route_is_kept(file):
    released, today = json.loads(file.read_text()), surface(snowball.load_run(DATA / "formats-1"))
    assert [name for name, old in released.items() if not is_kept(old, today.get(name, "gone"))] == []


def test_a_break_would_show():
    a, b = ["a", "POSITIONAL_OR_KEYWORD"], ["b", "POSITIONAL_OR_KEYWORD", "1"]
    assert takes_the_same_calls([a], [a, b])
    for new in ([a], [b, a], [a, [*b[:2], "2"]], [a, b, ["c", "KEYWORD_ONLY"]]):
        assert not takes_the_same_calls([a, b], new)
