"""the share of a warm `snowball.evolve` call that its threads spend outside the kernels"""

import tempfile
import time

import snowball


def main() -> None:
    for recipe, generations, threads in (("quick", None, 1), ("quick", None, 2), ("blondie24", 120, 2)):
        with tempfile.TemporaryDirectory() as folder:
            options = {"threads": threads, "progress": False}
            snowball.evolve(recipe, out=f"{folder}/warm", generations=1, **options)
            began = time.perf_counter()
            log = snowball.evolve(recipe, out=f"{folder}/run", generations=generations, **options).log
            seconds = time.perf_counter() - began
        outside = 1 - log["kernel_seconds"].sum() / seconds
        print(f"  {recipe:<10}threads={threads}: {outside:.1%} of {seconds:.0f} s")
