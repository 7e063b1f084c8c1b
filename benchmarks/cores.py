"""two threads against one, on 4-ply games between Blondie24 networks; the median and range of 9 turns"""

from benchmarks.measuring import moves_per_second, ratios


def main() -> None:
    turns = [[moves_per_second("spatial", 300, threads) for threads in (2, 1)] for _ in range(9)]
    print(f"  {ratios(*zip(*turns, strict=True))} ×")
