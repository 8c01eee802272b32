"""Record what BigARTM makes of a small planted corpus, for test_parity.py.

Run it in the peers' environment that benchmarks/README.md describes, from a scratch folder, since
BigARTM leaves logs there.
"""

import json
from pathlib import Path

import numpy as np

N_TOPICS, N_PASSES, N_INNER_ITERATIONS = 4, 8, 3
NAMES = [f"text__w{i}" for i in range(30)] + [f"tag__t{i}" for i in range(N_TOPICS)]
CASES = {
    "plain": {"tau_phi": 0, "tau_theta": 0, "tau_decorrelation": 0},
    "smooth": {"tau_phi": 0.5, "tau_theta": 0.3, "tau_decorrelation": 0},
    "sparse": {"tau_phi": -0.4, "tau_theta": -0.3, "tau_decorrelation": 0},
    "decorrelated": {"tau_phi": -0.1, "tau_theta": -0.15, "tau_decorrelation": 8},
}
WEIGHTS = {"text": 1, "tag": 3}


def plant():
    rng = np.random.default_rng(0)
    mixtures = rng.dirichlet(np.full(N_TOPICS, 0.3), 40)
    words = rng.multinomial(40, mixtures @ rng.dirichlet(np.full(30, 0.5), N_TOPICS))
    return np.hstack([words, np.eye(N_TOPICS, dtype=int)[mixtures.argmax(axis=1)]])


def fit(artm, batches, tau_phi, tau_theta, tau_decorrelation):
    model = artm.ARTM(
        N_TOPICS,
        dictionary=batches.dictionary,
        class_ids=WEIGHTS,
        num_document_passes=N_INNER_ITERATIONS,
        regularizers=[
            artm.SmoothSparsePhiRegularizer(tau=tau_phi),
            artm.SmoothSparseThetaRegularizer(tau=tau_theta),
            artm.DecorrelatorPhiRegularizer(tau=tau_decorrelation),
        ],
    )

    def topics():
        return model.get_phi().rename(index="__".join).loc[NAMES].to_numpy().T.tolist()

    start = topics()
    model.fit_offline(batches, N_PASSES)
    mixtures = model.transform(batches).sort_index(axis=1, key=lambda ids: ids.astype(int))
    return {"start": start, "topics": topics(), "mixtures": mixtures.to_numpy().T.tolist()}


def main():
    import artm

    counts = plant()
    with Path("corpus.vw").open("w") as file:
        for number, row in enumerate(counts):
            entries = (f"|{NAMES[j].replace('__', ' ')}:{row[j]}" for j in np.flatnonzero(row))
            print(number, *entries, file=file)
    batches = artm.BatchVectorizer(
        data_path="corpus.vw", data_format="vowpal_wabbit", target_folder="batches"
    )
    settings = {"max_iter": N_PASSES, "max_doc_update_iter": N_INNER_ITERATIONS}
    settings |= {"n_components": N_TOPICS, "feature_names": NAMES, "modality_weights": WEIGHTS}
    cases = {name: {"taus": taus, **fit(artm, batches, **taus)} for name, taus in CASES.items()}
    record = {"BigARTM": artm.version(), "X": counts.tolist(), "settings": settings, "cases": cases}
    rounded = json.loads(json.dumps(record), parse_float=lambda text: float(f"{float(text):.7g}"))
    Path(__file__).with_name("recorded.json").write_text(json.dumps(rounded) + "\n")


if __name__ == "__main__":
    main()
