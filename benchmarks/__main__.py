"""Time sklearn_topics beside other libraries, and print the table."""

import argparse
import math
import pkgutil
import sys
import traceback
from importlib import import_module
from pathlib import Path
from time import perf_counter

from . import report, suites
from .bench import Bench
from .corpora import SOURCES

SUITES = [module.name for module in pkgutil.iter_modules(suites.__path__)]
QUICK = {
    "only": ["em", "gibbs", "inference", "factorization", "coherence", "text"],
    "corpora": ["kos", "stackoverflow"],
    "topics": [20],
    "peer_seconds": 6,
}


def parse(arguments):
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description=__doc__,
        epilog="the data folder holds:\n  " + "\n  ".join(SOURCES.values()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--data", type=Path, required=True, metavar="FOLDER", help="where the corpora are")
    add("--quick", action="store_true", help="the main suites on small corpora, in a few minutes")
    add("--only", nargs="*", choices=SUITES, default=SUITES, help="with no names, only report")
    add("--corpora", nargs="+", metavar="NAME")
    add("--topics", nargs="+", type=int, metavar="K")
    add("--seeds", type=int, default=3, metavar="N", help="runs of each job (default: 3)")
    add("--threads", type=int, default=2, metavar="N", help="(default: 2)")
    add("--python", nargs="+", default=[], metavar="PATH", help="other Pythons that have peers")
    add("--peer-seconds", type=float, default=math.inf, metavar="S", help="cut peers' runs short")
    add("--peer-quality", action="store_true", help="only judge and save peers' topics; no timing")
    add("--results", type=Path, default=Path("build/benchmarks"), metavar="FOLDER")
    if parser.parse_args(arguments).quick:
        parser.set_defaults(**QUICK)
    options = parser.parse_args(arguments)
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")
    return options


def run_suite(name, bench):
    suite = import_module(f"{suites.__name__}.{name}")
    for row in suite.rows(bench):
        if not bench.peer_quality_only:
            report.save(bench.results, name, suite.__doc__.splitlines()[0].rstrip("."), row)
            print(*filter(None, report.cells(row)), *report.notes(row), sep=" | ", file=sys.stderr)


def main(arguments=None):
    options = parse(arguments)
    options.results.mkdir(parents=True, exist_ok=True)
    bench = Bench(
        data=options.data.resolve(),
        results=options.results,
        chosen_corpora=options.corpora,
        chosen_topics=options.topics,
        n_seeds=options.seeds,
        threads=options.threads,
        pythons=tuple(str(Path(python).absolute()) for python in options.python),
        peer_seconds=math.inf if options.peer_quality else options.peer_seconds,
        peer_quality_only=options.peer_quality,
    )
    for name in options.only:
        start = perf_counter()
        try:
            run_suite(name, bench)
        except Exception:  # One broken suite must not cost the rest of a long run.
            traceback.print_exc()
            bench.failures.append(name)
        print(f"Suite {name} took {perf_counter() - start:.0f} s.", file=sys.stderr)
    print(report.write(options.results))
    return "Failed: " + "; ".join(bench.failures) if bench.failures else 0


if __name__ == "__main__":
    sys.exit(main())
