"""A line of Hub: a word, then `key=value` pairs or flags."""

import re

_ARGUMENT = re.compile(r'([^\s="]+)(?:\s*=\s*(?:"([^"]*)"?|(\S*)))?')


def read_line(line: str) -> tuple[str, dict[str, str]]:
    """A flag's value is empty."""
    word, _, rest = " ".join(line.split()).partition(" ")
    return word, {key: quoted or bare for key, quoted, bare in _ARGUMENT.findall(rest)}


def _value(value: object) -> str:
    # Hub has no escapes, for a quote or for a line end.
    text = " ".join(str(value).replace('"', "'").split())
    return text if re.fullmatch(r"[^ =]+", text) else f'"{text}"'


def write_line(word: str, arguments: dict[str, object] | None = None) -> str:
    """Arguments that are None are left out."""
    pairs = (f"{key}={_value(value)}" for key, value in (arguments or {}).items() if value is not None)
    return " ".join([word, *pairs])
