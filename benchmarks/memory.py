"""the peak resident memory of a whole `snowball evolve` process"""

import os
import subprocess
import sys
import tempfile


def peak_megabytes(*arguments: str) -> float:
    command = [sys.executable, "-m", "snowball", "evolve", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def main() -> None:
    for recipe in ("quick", "blondie24"):
        # Depth decides the time, and not the memory.
        shallow = ("--set", "search.depth=1", "--set", "measure.depth=1")
        with tempfile.TemporaryDirectory() as folder:
            short, long = (
                peak_megabytes(recipe, *shallow, "--generations", count, "--out", f"{folder}/{count}")
                for count in ("10", "1000")
            )
        print(f"  {recipe:<10}{long:.0f} MB for 1,000 generations, {long / short:.2f} × that for 10")
