"""The definitions on the page `docs/algorithms.md`, saved as its reader would save them."""

import re

from tests.paths import ROOT

PAGE = (ROOT / "docs/algorithms.md").read_text(encoding="utf-8")
DEFINITIONS = [block for block in re.findall(r"(?ms)^```python\n(.*?)^```", PAGE) if "evolve(" not in block]
# A setting for each kind of own code, as the command line takes it.
SETTINGS = {
    "strategy": {"strategy.kind": "CrossEntropy", "strategy.population": 8, "strategy.elites": 3},
    "operator": {"strategy.kind": "heavy_tails", "strategy.population": 8},
    "toolbox": {"strategy.kind": "nsga", "strategy.population": 8, "fitness": "strong_and_brief"},
    "pycma": {"strategy.kind": "PyCma"},
    "pyribs": {"strategy.kind": "MapElites", "fitness": "score_and_style"},
}
SMALL = {
    "evaluator": "piece-square",
    "search.depth": 1,
    "fitness.rounds": 1,
    "measure.depth": 1,
    "measure.games": 2,
    "measure.final_games": 2,
}


def save(folder, name, libraries=False):
    """pycma and pyribs take seconds to import, so they are left out unless asked for."""
    blocks = [block for block in DEFINITIONS if libraries or "ribs" not in block]
    (folder / f"{name}.py").write_text("\n".join(blocks), encoding="utf-8")
    return folder / f"{name}.py"


def settings(kind, module):
    named = {"strategy.kind", "fitness"}
    return SMALL | {
        key: f"{module}:{value}" if key in named else value for key, value in SETTINGS[kind].items()
    }
