"""the time and peak memory of `snowball evolve` at ten times the population, the generations, and both"""

import os
import subprocess
import sys
import tempfile
import time

import snowball

GENERATIONS = 30
FIXED = os.path.join(os.path.dirname(__file__), "quick.toml")
SIZES = {FIXED: {"pairs": 256}, "blondie24": {"parents": 15, "children": 15}}


def cost(recipe: str, population: int, generations: int) -> tuple[float, float, float]:
    """Seconds of the whole process and of its generations, and megabytes."""
    # Shallow games, so that they hide nothing else.
    settings = [f"--set=strategy.{key}={size * population}" for key, size in SIZES[recipe].items()]
    settings += [
        "--set=search.depth=1",
        "--set=measure.depth=1",
        f"--generations={GENERATIONS * generations}",
    ]
    with tempfile.TemporaryDirectory() as out:
        command, began = (
            [sys.executable, "-m", "snowball", "evolve", recipe, "--out", out, *settings],
            time.time(),
        )
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{command} failed")
        seconds = time.time() - began, snowball.load_run(out).log["seconds"].sum()
    return *seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def main() -> None:
    for recipe in SIZES:
        _, base = cost(recipe, 1, 1), cost(recipe, 1, 1)
        print(f"  {recipe}: {base[0]:.1f} s, of which {base[1]:.2f} s are breeding; {base[2]:.0f} MB")
        for population, generations in ((10, 1), (1, 10), (10, 10)):
            whole, breeding, memory = (
                a / b for a, b in zip(cost(recipe, population, generations), base, strict=True)
            )
            print(
                f"    population × {population}, generations × {generations}: time × {whole:.1f} "
                f"(breeding × {breeding:.1f}), memory × {memory:.2f}"
            )
