"""Print the twelve results that the C++ programs publish (github.com/champfish/Morris) beside ours."""

import csv
import sys
from pathlib import Path

import morris


def main() -> int:
    with Path(__file__).with_name("published.tsv").open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    print(f"{'program':<24}{'input':<19}{'depth':<7}{'':<11}{'output':<18}{'evaluated':>10}{'estimate':>10}")
    agreeing = 0
    for row in rows:
        result = morris.run_program(row["program"], row["input"], int(row["depth"]))
        theirs = row["output"], int(row["evaluated"]), int(row["estimate"])
        ours = result.board, result.evaluated, result.estimate
        agreeing += ours == theirs
        figures = "{}{:>10}{:>10}".format
        print(f"{row['program']:<24}{row['input']:<19}{row['depth']:<7}{'published':<11}{figures(*theirs)}")
        print(f"{'':<50}{'ours':<11}{figures(*ours)}  {'same' if ours == theirs else 'DIFFERENT'}")
    print(f"{agreeing} of {len(rows)} agree.")
    return 0 if agreeing == len(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
