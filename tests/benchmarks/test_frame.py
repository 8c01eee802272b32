import math
import pkgutil
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

from benchmarks import bench, corpora, report, suites
from benchmarks.job import peer, run_seeds
from benchmarks.judge import judge, seed_agreement
from benchmarks.rows import Measurement, Row, at_least, at_most, fastest


@pytest.fixture
def kos(request, monkeypatch, tmp_path):
    monkeypatch.setattr(corpora, "CACHE", tmp_path)
    return corpora.Corpus(request.getfixturevalue("corpora"), "kos")


def test_split_and_judge_agree_with_the_referee(kos, referee):
    train, test = referee.split(referee.load_counts("kos")[0])
    assert (kos.train != train).nnz == (kos.test != test).nnz == 0
    topics = np.vstack([train[row::6].sum(axis=0).A1 for row in range(6)])
    topics = topics * np.random.default_rng(0).random(topics.shape) ** 8
    topics[3] = 0
    figures = judge(topics, kos.train, kos.test)
    assert figures["perplexity"] == pytest.approx(referee.perplexity(topics, train, test), 1e-9)
    assert figures["NPMI"] == pytest.approx(referee.npmi(topics, train), 1e-9)
    assert figures["diversity"] == referee.diversity(topics)


def test_agreement_with_labels_and_between_seeds():
    topics = np.kron(np.eye(3), np.ones(4))
    labels = np.arange(30) % 3
    counts = sp.csr_matrix(topics[labels].astype(int))
    assert judge(topics[::-1], counts, counts, labels)["AMI"] == pytest.approx(1)
    assert judge(topics, counts, counts, np.sort(labels))["AMI"] < 0
    assert seed_agreement(topics, [topics[::-1], np.roll(topics, 2, axis=1)]) == pytest.approx(0.75)


@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(suites.__path__)])
def test_each_suite_has_a_title_and_rows(name):
    suite = import_module(f"benchmarks.suites.{name}")
    assert suite.__doc__
    assert callable(suite.rows)


def test_a_peers_environment_can_import_every_suite_without_this_package():
    names = [f"benchmarks.suites.{module.name}" for module in pkgutil.iter_modules(suites.__path__)]
    code = f"import sys; sys.modules['sklearn_topics'] = None; import {', '.join(names)}"
    subprocess.run([sys.executable, "-c", code], cwd=Path(bench.__file__).parents[1], check=True)


@pytest.mark.parametrize(
    ("target", "goals", "verdict"),
    [
        (5, [at_most("perplexity"), at_least("NPMI", times=0.5)], "met"),
        (5.1, [at_most("perplexity", times=0.8)], "missed ratio, perplexity"),
        (None, [at_least("NPMI", 0.3), at_least("AMI", 0.5)], "missed NPMI; not measured: AMI"),
        (None, [at_least("NPMI", plus=-0.11)], "met"),
        (None, [], ""),
    ],
)
def test_verdicts(target, goals, verdict):
    ours = Measurement("ours", [1, 2, 4], quality={"perplexity": 90, "NPMI": 0.2})
    other = Measurement("peer", [8, 10, 20], quality={"perplexity": 100, "NPMI": 0.3})
    row = Row("work", "setting", ours, other, target, goals)
    assert (row.ratio, row.spread, row.verdict) == (5, (2, 20), verdict)


def test_a_missing_peer_is_named_and_meets_no_target(tmp_path):
    job = peer("Absent", program="no-such-program")(lambda run: None)
    absent = bench.Bench(tmp_path, tmp_path).measure(job)
    row = Row("work", "setting", Measurement("ours", [1]), absent, target=2)
    assert row.verdict == "not measured: ratio"
    best = fastest(absent, Measurement("slow", [3]), Measurement("quick", [2]))
    assert (best.label, best.notes) == ("quick", ("no-such-program is not installed",))


@peer("Stepper", "numpy", try_one_thread=False)
def stepper(run):
    for _ in run.timed_steps(10, step=2):
        time.sleep(1e-4)
    return {"figure": run.seed}


def test_a_peer_cut_short_says_so_and_takes_its_quality_from_a_full_run(tmp_path, monkeypatch):
    launched = []
    monkeypatch.setattr(
        bench, "_launch", lambda _, request, __: launched.append(request) or run_seeds(**request)
    )
    hurried = bench.Bench(tmp_path, tmp_path, peer_seconds=0)
    cut = hurried.measure(stepper)
    assert cut.quality == {}
    assert "scaled up from 20%" in cut.notes[0]
    assert hurried.measure(stepper, judged=False) is cut
    assert len(launched) == 1

    bench.Bench(tmp_path, tmp_path, peer_quality_only=True).measure(stepper)
    assert bench.Bench(tmp_path, tmp_path, peer_seconds=0).measure(stepper).quality == {"figure": 1}
    assert len(bench.Bench(tmp_path, tmp_path, peer_seconds=math.inf).measure(stepper).values) == 3


def test_partial_runs_merge_and_later_rows_win(tmp_path):
    quality = {"perplexity": 1500.0, "NPMI": 0.25}
    other = Measurement("peer", [6, 6], quality=quality)
    for setting, seconds in (("first", 1), ("second", 0.003), ("first", 2)):
        ours = Measurement("ours", [seconds] * 2, quality=quality)
        report.save(tmp_path, "suite", "Suite", Row("work", setting, ours, other, target=5))
    lines = [line.split() for line in report.write(tmp_path).splitlines() if line[:4] == "work"]
    assert [line[1:4] + line[7:8] + line[-1:] for line in lines] == [
        ["first", "2", "s", "3×", "ratio"],
        ["second", "3", "ms", "2,000×", "met"],
    ]
    assert not {"Target", "Verdict", "met"} & set(
        (tmp_path / "suite.rst").read_text("utf-8").split()
    )
    assert (tmp_path / "quality_against_time.png").exists()


@pytest.mark.parametrize(("bias", "verdict"), [(-2, "missed bias"), (0, "met"), (2, "missed bias")])
def test_both_bounds_on_a_figure_count(bias, verdict):
    ours = Measurement("ours", quality={"bias": bias})
    assert Row("", "", ours, goals=[at_least("bias", -1), at_most("bias", 1)]).verdict == verdict
