"""Instruction sets."""

from .. import ours, peers
from ..rows import Measurement, Row

FITS = {
    "EM, 30 passes of 10": ({**ours.FIXED_EM, "max_iter": 30}, peers.bigartm, {}),
    "Gibbs, 100 sweeps": (
        {**ours.FIXED_GIBBS, "max_iter": 100},
        peers.tomotopy,
        {"n_sweeps": 100, "learn_prior": False},
    ),
}


def measure_build(bench, name, **arguments):
    from sklearn_topics._kernels.cpu import runnable_instruction_sets

    if name not in runnable_instruction_sets():
        return Measurement(name, notes=(f"This processor does not run {name}",))
    return bench.measure(ours.fit, environment={"SKLEARN_TOPICS_ISA": name}, **arguments).named(
        name
    )


def rows(bench):

    for corpus, n_topics, setting in bench.settings("kos"):
        common = {"corpus": corpus, "n_topics": n_topics, "judged": False}
        for work, (parameters, peer_job, peer_parameters) in FITS.items():
            baseline, avx2, avx512 = (
                measure_build(bench, name, **common, **parameters)
                for name in ("baseline", "avx2", "avx512")
            )
            peer = bench.measure(peer_job, **common, **peer_parameters)
            yield Row(f"{work}, baseline build", setting, baseline, peer, target=1)
            yield Row(f"{work}, AVX2 build", setting, avx2, avx512, target=1 / 1.6)
