"""The architecture page says what the import contracts enforce, and names files that exist."""

import re
import tomllib

from tests.paths import ROOT

PAGE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")


def test_the_tables_are_the_contracts():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    enforced = [layer for contract in contracts for layer in contract.get("layers", [])]
    first_cells = re.findall(r"^\| `(.*?)` \|", PAGE.split("\n## ")[1], re.MULTILINE)
    assert [cell.replace("`, `", " | ") for cell in first_cells] == enforced


def test_the_files_that_it_names_exist():
    named = re.findall(r"`(\w+/[\w/]+(?:\.py)?)`", PAGE)
    assert len(named) > 5
    # A name may leave out the folders that the page has just given.
    assert [name for name in named if not any((ROOT / "snowball").rglob(name))] == []
