"""seconds for a whole warm process, beside Python importing Numba; the median and range of 7 turns"""

from benchmarks.measuring import process_seconds, ratios, spread


def compare(title: str, *arguments: str) -> None:
    process_seconds(*arguments)
    turns = [(process_seconds(*arguments), process_seconds("-c", "import numba")) for _ in range(7)]
    ours, floor = zip(*turns, strict=True)
    print(f"  {title}: {spread(ours)} s, {ratios(ours, floor)} × the import")


def main() -> None:
    compare("snowball --help", "-m", "snowball", "--help")
    compare("snowball perft 1", "-m", "snowball", "perft", "1")
