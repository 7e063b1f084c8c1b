"""Write the plots of one or more runs as one HTML page."""

from argparse import ArgumentParser, Namespace

from snowball.app.cli.options import add_threads, values_of


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", metavar="DIR", help="a run folder, finished or not, or a folder of runs")
    add("--out", default="report.html", metavar="FILE", help="the page to write (default: %(default)s)")
    add("--depth", type=int, metavar="D", help="plies searched for the heat map (default: the yardstick's)")
    add("--games", type=int, default=40, metavar="N", help="for each cell of the heat map (default: 40)")
    add_threads(parser)


def run(options: Namespace) -> None:
    from snowball.plots import report

    path = report(options.runs, options.out, progress=True, **values_of(options, "depth", "games", "threads"))
    print(f"Report: {path}")
