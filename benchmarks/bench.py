"""What suites measure with: it runs jobs, and shares each measurement among the suites."""

import json
import math
import os
import pickle
import shutil
import subprocess
import sys
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from .corpora import LAYOUTS, SOURCES, Corpus
from .rows import Measurement, mean_quality

USUAL_CORPORA = ("kos", "newsgroups", "stackoverflow", "imdb")
USUAL_TOPICS = (20, 100)
THREAD_TRIAL_SECONDS = 1


@dataclass
class Bench:
    """The choices made on the command line, and the measurements made so far."""

    data: Path
    results: Path
    chosen_corpora: list[str] | None = None
    chosen_topics: list[int] | None = None
    n_seeds: int = 3
    threads: int = 2
    pythons: tuple[str, ...] = ()
    peer_seconds: float = math.inf
    peer_quality_only: bool = False
    failures: list[str] = field(default_factory=list)
    _measured: dict = field(default_factory=dict)

    def corpora(self, *names):
        """Those of the named corpora that were chosen, or without names all that were chosen."""
        for name in _select(names, self.chosen_corpora, USUAL_CORPORA):
            corpus = Corpus(self.data, name)
            if corpus.path:
                yield corpus.prepare()
            else:
                wanted = SOURCES.get(name) or " or ".join(LAYOUTS).format(name)
                print(f"Skipping {name}: {self.data} lacks {wanted}", file=sys.stderr)

    def settings(self, *names, topics=()):
        """Each corpus with each number of topics, and a label for the pair."""
        counts = _select(topics, self.chosen_topics, USUAL_TOPICS)
        for corpus, n_topics in product(self.corpora(*names), counts):
            yield corpus, n_topics, f"{corpus.name}, K={n_topics}"

    def measure(
        self, job, corpus=None, *, threads=None, n_seeds=None, judged=True, environment=None, **kw
    ):
        """Time ``job(run, **kw)`` with each seed. A peer gets its best number of threads.

        ``judged=False`` spares the judge's time, and ``environment`` sets environment variables.
        """
        request = self._request(job, corpus, kw, threads, n_seeds) | {"judged": judged}
        key = _name(request), threads, n_seeds, str(environment)
        if (*key, True) in self._measured:
            return self._measured[*key, True]
        if (*key, judged) not in self._measured:
            label = getattr(job, "peer", None) or kw.get("estimator", "ours") + _amount(kw)
            try:
                if hasattr(job, "peer"):
                    result = self._measure_peer(request, environment, threads is None)
                elif self.peer_quality_only:
                    result = Measurement(label)
                else:
                    result = _summarize(label, _launch(sys.executable, request, environment))
            except subprocess.CalledProcessError as error:
                print(f"{key[0]} failed:\n{error.stdout[-3000:]}", file=sys.stderr)
                self.failures.append(key[0])
                result = Measurement(label, notes=(f"{label} failed",))
            self._measured[*key, judged] = result
        return self._measured[*key, judged]

    def peer_quality(self, job, corpus, **kw):
        """A peer's quality alone, from the saved runs where there are any."""
        return self._measure_peer(self._request(job, corpus, kw), None, False, timed=False)

    def _request(self, job, corpus, parameters, threads=None, n_seeds=None):
        """The arguments of ``run_seeds``."""
        return {
            "job": job,
            "corpus": corpus,
            "parameters": parameters,
            "seeds": range(n_seeds or self.n_seeds),
            "threads": threads or self.threads,
            "time_limit": math.inf,
            "judged": True,
        }

    def _measure_peer(self, request, environment, may_choose_threads, timed=True):
        job = request["job"]
        python, version = _locate(job.package, job.program, (sys.executable, *self.pythons))
        label = f"{job.peer} {version}".strip() + _amount(request["parameters"])
        if python is None:
            return Measurement(label, notes=(f"{job.package or job.program} is not installed",))

        def launch(**changes):
            return _launch(python, request | changes, environment)

        # Quality does not depend on the machine's load, so it is kept from one run to the next.
        path = self.results / "peer_quality.json"
        keys = {seed: f"{_name(request)} {version} seed {seed}" for seed in request["seeds"]}
        records, is_unjudged = [], not read_json(path).keys() >= set(keys.values())
        if timed and not self.peer_quality_only:
            records = launch(time_limit=self.peer_seconds)
            if may_choose_threads and job.try_one_thread and request["threads"] > 1:
                trial = launch(threads=1, seeds=[0], time_limit=THREAD_TRIAL_SECONDS, judged=False)
                if _typical(trial) < _typical(records):
                    again = launch(threads=1, time_limit=self.peer_seconds)
                    records = min(records, again, key=_typical)
            update_json(path, {keys[r["seed"]]: r["quality"] for r in records if r["quality"]})
        elif request["judged"] and self.peer_seconds == math.inf and is_unjudged:
            print(f"Judging {_name(request)}", file=sys.stderr)
            update_json(path, {keys[r["seed"]]: r["quality"] for r in launch()})

        qualities = list(filter(None, map(read_json(path).get, keys.values())))
        result = _summarize(label, records) if records else Measurement(label)
        notes = result.notes
        if 0 < len(qualities) < len(keys):
            notes += (f"{label} judged on {len(qualities)} of {len(keys)} seeds",)
        return replace(result, quality=mean_quality(qualities), notes=notes)


def read_json(path):
    return json.loads(path.read_text("utf-8")) if path.exists() else {}


def update_json(path, entries):
    """Merge entries into a file, which an interruption leaves whole."""
    merged = read_json(path) | entries
    path.with_suffix(".new").write_text(json.dumps(merged, indent=1) + "\n", "utf-8")
    path.with_suffix(".new").replace(path)
    return merged


def _name(request):
    job, corpus, parameters = request["job"], request["corpus"], request["parameters"]
    return f"{job.__module__}.{job.__name__} {corpus and corpus.name} {sorted(parameters.items())}"


def _amount(parameters):
    """What tells a fit of fixed length from the same library's usual one, in a label."""
    units = {"max_iter": "iterations", "n_sweeps": "sweeps"}
    return "".join(f", {parameters[key]} {units[key]}" for key in units if key in parameters)


def _select(own, chosen, usual):
    return [item for item in own if item in (chosen or own)] if own else chosen or usual


@cache
def _locate(package, program, pythons):
    """The first Python that can run a peer, or None, and the peer's version."""
    if program:
        return pythons[0] if shutil.which(program) else None, ""
    script = f"from importlib.metadata import version; print(version({package!r}))"
    for python in pythons:
        answer = subprocess.run([python, "-c", script], capture_output=True, text=True)
        if answer.returncode == 0:
            return python, answer.stdout.strip()
    return None, ""


def _launch(python, request, environment):
    """Run a job in a fresh process and an empty folder, where peers may leave their logs."""
    variables = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1]), **(environment or {})}
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        variables[f"{library}_NUM_THREADS"] = str(request["threads"])
    for override in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # These would slow the peers.
        variables.pop(override, None)
    with TemporaryDirectory() as folder:
        Path(folder, "request").write_bytes(pickle.dumps(request))
        subprocess.run(
            [python, "-m", "benchmarks.job", "request", "records"],
            cwd=folder,
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            check=True,
        )
        return read_json(Path(folder, "records"))


def _full_times(records):
    return [record["seconds"] / record["share_done"] for record in records]


def _typical(records):
    return median(_full_times(records))


def _summarize(label, records):
    share = min(record["share_done"] for record in records)
    return Measurement(
        label,
        values=_full_times(records),
        megabytes=records[0]["megabytes"],
        megabytes_before=records[0]["megabytes_before"],
        quality=mean_quality([record["quality"] for record in records if record["quality"]]),
        notes=(f"{label}'s time scaled up from {share:.0%} of the work",) if share < 1 else (),
    )
