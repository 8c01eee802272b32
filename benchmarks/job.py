"""A job is one library doing one piece of work, in a process of its own.

It is a function ``job(run, **parameters)`` at the top level of a module. It prepares what it needs,
and does the work inside ``with run.timed():``. It returns topics by words for the judge, a
dictionary of its own figures of quality, or None.
"""

import json
import math
import pickle
import re
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

from .corpora import Corpus
from .judge import judge, seed_agreement


def peer(name, package=None, *, program=None, try_one_thread=True):
    """Mark a job as another library's: one that pip calls ``package``, or a program on the path.

    Give ``try_one_thread=False`` if the job ignores ``run.threads`` or always gains from them.
    """

    def mark(job):
        job.peer, job.package, job.program = name, package, program
        job.try_one_thread = try_one_thread
        return job

    return mark


@dataclass
class Run:
    """What a job is given, and the clock that it starts and stops."""

    corpus: Corpus | None
    seed: int
    threads: int
    time_limit: float
    seconds: float = math.nan
    megabytes: float = math.nan
    megabytes_before: float = math.nan
    share_done: float = 1.0

    @contextmanager
    def timed(self, n_calls=1):
        """Time a block, or each of ``n_calls`` within it, and note the process's peak memory."""
        with suppress(OSError):  # Only Linux can forget the peak of the preparations.
            Path("/proc/self/clear_refs").write_text("5")
        self.megabytes_before = _peak_megabytes()
        start = perf_counter()
        yield
        self.seconds = (perf_counter() - start) / n_calls
        self.megabytes = _peak_megabytes()

    def timed_steps(self, total, step=1):
        """Time a loop over work of constant cost, yielding the amount to do in each step.

        Past the time limit, the loop ends early and its time is scaled up. The row says so.
        """
        done, deadline = 0, perf_counter() + self.time_limit
        with self.timed():
            while done < total and (not done or perf_counter() < deadline):
                yield min(step, total - done)
                done = min(done + step, total)
        self.share_done = done / total


def _peak_megabytes():
    status = Path("/proc/self/status")
    peak = status.exists() and re.search(r"VmHWM:\s*(\d+) kB", status.read_text())
    return int(peak[1]) * 1024 / 1e6 if peak else math.nan


def run_seeds(job, corpus, parameters, seeds, threads, time_limit, judged):
    """Run a job with each seed, for as long as the time limit for all of them allows."""
    records, fits = [], []
    for seed in seeds:
        run = Run(corpus, seed, threads, time_limit / len(seeds))
        result = job(run, **parameters)
        if result is None or run.share_done < 1 or not judged:
            quality = {}
        elif isinstance(result, dict):
            quality = {figure: float(value) for figure, value in result.items()}
        else:
            quality = judge(result, corpus.train, corpus.test, corpus.test_labels)
            fits.append((quality, result))
        records.append(vars(run) | {"corpus": None, "quality": quality})
        if sum(record["seconds"] for record in records) > time_limit:
            break
    for quality, topics in fits if len(fits) > 1 else ():
        quality["seed agreement"] = seed_agreement(topics, [t for q, t in fits if q is not quality])
    return records


if __name__ == "__main__":
    request, records = map(Path, sys.argv[1:])
    records.write_text(json.dumps(run_seeds(**pickle.loads(request.read_bytes()))))
