"""Reading corpus files."""

from collections import deque
from itertools import pairwise
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

from ..job import peer
from ..rows import Row, fastest

PATHS = {
    "UCI": ("docword.corpus.txt", "vocab.corpus.txt"),
    "LDA-C": ("corpus.ldac", "vocab.corpus.txt"),
    "Vowpal Wabbit": ("corpus.vw",),
    "Matrix Market": ("corpus.mtx",),
}


def files(corpus, kind):
    """The training documents in each format, written once."""
    folder = corpus.cache / "formats"
    if not folder.exists():
        draft = corpus.cache / "unfinished-formats"
        draft.mkdir(exist_ok=True)
        write_formats(corpus.train, corpus.words.astype(object), draft)
        draft.rename(folder)
    return [str(folder / name) for name in PATHS[kind]]


def write_formats(counts, words, folder):
    (folder / "vocab.corpus.txt").write_text("".join(words + "\n"), "utf-8")
    scipy.io.mmwrite(folder / "corpus.mtx", counts)
    _, _, sizes, entries = (folder / "corpus.mtx").read_text().split("\n", 3)
    banner = "%%MatrixMarket matrix coordinate real general"  # the only one that gensim takes
    (folder / "corpus.mtx").write_text("\n".join([banner, sizes, entries]))
    (folder / "docword.corpus.txt").write_text("\n".join([*sizes.split(), entries]))
    with (
        (folder / "corpus.ldac").open("w") as ldac,
        (folder / "corpus.vw").open("w", encoding="utf-8") as vowpal_wabbit,
    ):
        for row, (start, stop) in enumerate(pairwise(counts.indptr)):
            columns, values = counts.indices[start:stop], counts.data[start:stop].tolist()
            print(
                len(values),
                " ".join(map("{}:{}".format, columns.tolist(), values)),
                file=ldac,
            )
            print(
                row,
                " ".join(map("{}:{}".format, words[columns], values)),
                file=vowpal_wabbit,
            )


def our_reader(run, kind):
    from sklearn_topics import io

    read = getattr(io, "read_" + kind.lower().replace("-", "").replace(" ", "_"))
    paths = files(run.corpus, kind)
    with run.timed():
        read(*paths)


@peer("gensim", "gensim", try_one_thread=False)
def gensim_reader(run, kind):
    from gensim import corpora

    read = {"UCI": corpora.UciCorpus, "LDA-C": corpora.BleiCorpus}.get(kind, corpora.MmCorpus)
    paths = files(run.corpus, kind)
    with run.timed():
        deque(read(*paths), maxlen=0)


@peer("BigARTM", "bigartm10", try_one_thread=False)
def bigartm_reader(run, kind):
    """It writes batch files, which is its only way to read a corpus."""
    import artm

    path = Path(files(run.corpus, kind)[0])
    source = (path.parent, "bow_uci") if kind == "UCI" else (path, "vowpal_wabbit")
    with run.timed():
        artm.BatchVectorizer(
            data_path=str(source[0]),
            data_format=source[1],
            collection_name="corpus",
            target_folder=f"batches{run.seed}",
            gather_dictionary=False,
        )


@peer("SciPy", "scipy", try_one_thread=False)
def scipy_reader(run, kind):
    (path,) = files(run.corpus, kind)
    with run.timed():
        scipy.io.mmread(path, spmatrix=False).tocsr()


@peer("NumPy", "numpy", try_one_thread=False)
def numpy_reader(run, kind):
    path, vocab = files(run.corpus, kind)
    with run.timed():
        Path(vocab).read_text("utf-8").splitlines()
        rows, columns, counts = np.loadtxt(path, np.int32, skiprows=3).T
        scipy.sparse.csr_array((counts, (rows - 1, columns - 1)))


PEERS = {
    "UCI": (gensim_reader, bigartm_reader, numpy_reader),
    "LDA-C": (gensim_reader,),
    "Vowpal Wabbit": (bigartm_reader,),
    "Matrix Market": (gensim_reader, scipy_reader),
}


def rows(bench):
    for corpus in bench.corpora("kos", "newsgroups"):
        for kind, jobs in PEERS.items():
            mine = bench.measure(our_reader, corpus, kind=kind, judged=False)
            best = fastest(*(bench.measure(job, corpus, kind=kind, judged=False) for job in jobs))
            yield Row(kind, corpus.name, mine, best, target=2)
