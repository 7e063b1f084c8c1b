"""the share of a warm `snowball.evolve` call that its threads spend outside the kernels"""

import tempfile
import time

import snowball


def main() -> None:
    for recipe, generations in (("quick", None), ("blondie24", 120)):
        with tempfile.TemporaryDirectory() as folder:
            snowball.evolve(recipe, out=f"{folder}/warm", generations=1, progress=False)
            began = time.perf_counter()
            log = snowball.evolve(recipe, out=f"{folder}/run", generations=generations, progress=False).log
            seconds = time.perf_counter() - began
        outside = 1 - log["kernel_seconds"].sum() / seconds
        print(f"  {recipe:<10}{outside:.1%} of {seconds:.0f} s, over {len(log['generation'])} generations")
