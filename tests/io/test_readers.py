import bz2
import gzip
import lzma
import tracemalloc
from compression import zstd

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_array_equal

from sklearn_topics.io import _files, read_ldac, read_matrix_market, read_uci, read_vowpal_wabbit

BANNER = "%%MatrixMarket matrix coordinate real general\n"
VOCABULARY = "ant\nbee\nöl\n"
# The second document and the last are empty.
EXPECTED = [[2, 0, 1], [0, 0, 0], [0, 12.5, 0], [0, 0, 0]]
SAMPLES = {
    read_uci: "4\n3\n3\n1 1 2\n1 3 1\n3 2 12.5\n",
    read_matrix_market: BANNER + "% a comment\n4 3 3\n1 1 2\n1 3 1\n3 2 1.25E+1\n",
    read_ldac: "2 2:1 0:2\n0\n1 1:12.5\n0\n",
    read_vowpal_wabbit: "a ant öl ant\nb\nc bee:12.5\nd\n",
}
CODECS = {".gz": gzip, ".bz2": bz2, ".xz": lzma, ".zst": zstd}
each_reader = pytest.mark.parametrize("reader", SAMPLES)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")

    def read(reader, text, vocabulary=VOCABULARY, save=str.encode, suffix="", **options):
        paths = [folder / f"corpus{suffix}", folder / f"vocab{suffix}"]
        paths[0].write_bytes(save(text))
        paths[1].write_bytes(save(vocabulary))
        return reader(*paths[: 1 if reader is read_vowpal_wabbit else 2], **options)

    return read


@pytest.fixture
def tiny_blocks(monkeypatch):
    monkeypatch.setattr(_files, "CHARACTERS_PER_BLOCK", 7)


def write(reader, matrix):
    """The text of a matrix, whose words are w0, w1 and so on."""
    rows = [[(j, repr(x)) for j, x in enumerate(row) if x] for row in matrix.tolist()]
    if reader is read_ldac:
        return "".join(f"{len(r)} {' '.join(f'{j}:{x}' for j, x in r)}\n" for r in rows)
    if reader is read_vowpal_wabbit:
        return "".join(
            f"d{i} {' '.join(f'w{j}:{x!r}' for j, x in enumerate(row))}\n"
            for i, row in enumerate(matrix.tolist())
        )
    sizes = *matrix.shape, np.count_nonzero(matrix)
    header = "{}\n{}\n{}\n" if reader is read_uci else BANNER + "{} {} {}\n"
    entries = (f"{i + 1} {j + 1} {x}\n" for i, row in enumerate(rows) for j, x in row)
    return header.format(*sizes) + "".join(entries)


AS_SAVED = {
    "clean": {},
    "CRLF": {"save": lambda text: text.replace("\n", "\r\n").encode()},
    "CR": {"save": lambda text: text.replace("\n", "\r").encode()},
    "BOM": {"save": lambda text: text.encode("utf-8-sig")},
    "blank lines": {"save": lambda text: ("\n" + text.replace("\n", "\n \n\n")).encode()},
    "tabs": {"save": lambda text: text.replace(" ", "\t").encode()},
    "padding": {"save": lambda text: text.replace(" ", "  ").replace("\n", " \t\n ").encode()},
    "no last newline": {"save": lambda text: text.rstrip().encode()},
    "UTF-16": {"save": lambda text: text.encode("utf-16"), "encoding": "utf-16"},
    "gzip": {"save": lambda text: gzip.compress(text.encode("utf-8-sig")), "suffix": ".gz"},
    "bzip2": {"save": lambda text: bz2.compress(text.encode()), "suffix": ".bz2"},
    "xz": {"save": lambda text: lzma.compress(text.encode()), "suffix": ".xz"},
    "Zstandard": {"save": lambda text: zstd.compress(text.encode()), "suffix": ".zst"},
}


@each_reader
@pytest.mark.parametrize("options", AS_SAVED.values(), ids=AS_SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, reader, options):
    corpus = read(reader, SAMPLES[reader], **options)
    assert_array_equal(corpus.data.toarray(), EXPECTED)
    assert list(corpus.feature_names) == ["ant", "bee", "öl"]
    assert corpus.data.has_canonical_format
    assert corpus.data.indices.dtype == np.int32


@each_reader
@pytest.mark.usefixtures("tiny_blocks")
@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.floats(0, 1e300)),
    st.integers(1, 10),
)
def test_any_matrix_comes_back_exactly_whole_and_in_batches(read, reader, matrix, batch_size):
    arguments = reader, write(reader, matrix), "\n".join(f"w{j}" for j in range(matrix.shape[1]))
    whole, batches = read(*arguments), list(read(*arguments, batch_size=batch_size))
    assert_array_equal(whole.data.toarray(), matrix)
    assert whole.data.nnz == np.count_nonzero(matrix)
    for start, batch in zip(range(0, len(matrix), batch_size), batches, strict=True):
        rows = slice(start, start + batch_size)
        assert_array_equal(batch.data.toarray(), matrix[rows], strict=True)
        assert_array_equal(batch.feature_names, whole.feature_names)
        assert_array_equal(batch.get("document_ids", [])[:], whole.get("document_ids", [])[rows])


@each_reader
@settings(max_examples=100)
@pytest.mark.filterwarnings("ignore:.*ends in NUL")
@given(st.data(), st.sampled_from([None, 2]))
def test_a_damaged_file_gives_a_sound_matrix_or_an_error_with_its_line(
    read, reader, data, batch_size
):
    text = SAMPLES[reader]
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        noise = data.draw(st.text("019 \t\n\r:|.-+e%_x\0²", max_size=4) | st.just("9" * 30))
        text = text[:start] + noise + text[start + data.draw(st.integers(0, 3)) :]
    try:
        result = read(reader, text, batch_size=batch_size)
        corpora = list(result) if batch_size else [result]
    except ValueError as error:
        corpora = []
        assert ", line " in str(error)  # noqa: PT017
    for corpus in corpora:
        corpus.data.check_format(full_check=True)
        assert np.isfinite(corpus.data.data).all()
        assert corpus.data.shape[1] == len(corpus.feature_names)


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_uci, "", "line 1: the file ends before the numbers"),
        (read_uci, "2\nthree\n1\n", "line 2: expected the numbers .* found 'three'"),
        (read_uci, "2\n3\n2\n1 1 1\n\n3 1 1\n", "line 6: .* document number from 1 to 2, .*'3'"),
        (read_uci, "2\n3\n1\n1 0 1\n", "line 4: expected a word number from 1 to 3, found '0'"),
        (read_uci, "2\n3\n1\n1 1.5 1\n", "line 4: expected a word number"),
        (read_uci, "2\n3\n1\n1 1\n", "line 4: expected a count of 0 or more, found nothing"),
        (read_uci, "2\n3\n1\n1 1 -2\n", "line 4: expected a count of 0 or more, found '-2'"),
        (read_uci, "2\n3\n1\n1 1 2,5\n", "line 4: .* found '2,5'"),
        (read_uci, "2\n3\n1\n1 1 1 1\n", "line 4: expected the end of the line"),
        (read_uci, "2\n3\n2\n1 1 1\n", "line 3: the header promises 2 entries, but the file has 1"),
        (
            read_uci,
            "2\n4\n1\n1 1 1\n",
            "line 3: the header promises 4 words, but the vocabulary has 3",
        ),
        (read_uci, "2\n2\n1\n1 1 1\n", "line 3: the header promises 2 words, but .* has 3"),
        (read_uci, f"{10**15}\n3\n1\n1 1 1\n", "line 3: .* documents; the limit is"),
        (read_uci, f"1\n{10**15}\n1\n1 1 1\n", "line 3: .* words; the limit is"),
        (read_uci, f"{10**9}\n3\n1\n1 1 1\n", "line 3: .* empty than the limit"),
        (read_uci, f"{10**9}\n3\n{10**30}\n{10**9} 1 1\n", "line 3: .* entries"),
        (read_matrix_market, "2 3 0\n", "line 1: .* begins with %%MatrixMarket"),
        (read_matrix_market, BANNER.replace("general", "symmetric"), "line 1: .* scipy.io.mmread"),
        (read_matrix_market, BANNER + "1 3 1\n1 1 nan\n", "line 3: expected a number, found 'nan'"),
        (read_matrix_market, BANNER + "1 3 1\n1 1 1e999\n", "line 3: expected a number"),
        (read_ldac, "\n", "line 2: the file ends without a document"),
        (read_ldac, "1 0:1\n1 0:1\n2 0:1\n", "line 3: expected 2 entries, found 1"),
        (read_ldac, "0:1 1:1\n", "line 1: expected the document's number of entries, found '0:1'"),
        (read_ldac, "1 3:1\n", "line 1: expected word:count with a word from 0 to 2, found '3:1'"),
        (read_vowpal_wabbit, "a b c d\na http://x\n", "line 2: .* found '//x'"),
        (read_vowpal_wabbit, "a :1\n", "line 1: expected a token before the colon"),
        (read_vowpal_wabbit, "a b:\n", "line 1: expected a count of 0 or more, found nothing"),
        (read_vowpal_wabbit, "a\xa0b\xa0c\n", "line 1: .* no-break spaces"),
        (read_vowpal_wabbit, "a b\nc \0\0\nd e\n", "line 2: NUL bytes"),
        (read_vowpal_wabbit, "a || b\n", "line 1: transactions"),
        (read_vowpal_wabbit, "a |x__y b\n", "line 1: the modality 'x__y'"),
    ],
)
@pytest.mark.parametrize("batch_size", [None, 1])
@pytest.mark.usefixtures("tiny_blocks")
def test_a_fault_is_named_with_its_file_and_line(read, reader, text, message, batch_size):
    with pytest.raises(ValueError, match="corpus, " + message):
        list(read(reader, text, batch_size=batch_size))


def test_a_wrong_encoding_is_named_with_its_line(read):
    with pytest.raises(ValueError, match=r"vocab, line 3: .* encoding="):
        read(read_ldac, SAMPLES[read_ldac], save=lambda text: text.encode("latin-1"))
    with pytest.raises(ValueError, match=r"corpus, line 2: .* encoding="):
        read(read_vowpal_wabbit, "a b\nc ö\n", save=lambda text: text.encode("latin-1"))


@pytest.mark.parametrize("suffix", CODECS)
@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: b"plain text"])
def test_a_broken_archive_is_refused(read, suffix, damage):
    compress = CODECS[suffix].compress
    with pytest.raises(ValueError, match="cannot be decompressed"):
        read(read_vowpal_wabbit, "a b", save=lambda t: damage(compress(t.encode())), suffix=suffix)


@pytest.mark.parametrize("characters", [1, 1000])
def test_unsorted_entries_are_summed_but_cannot_be_batched(read, monkeypatch, characters):
    monkeypatch.setattr(_files, "CHARACTERS_PER_BLOCK", characters)
    text = "2\n3\n3\n2 1 1\n1 3 4\n2 1 2\n"
    assert_array_equal(read(read_uci, text).data.toarray(), [[0, 0, 4], [3, 0, 0]])
    with pytest.raises(ValueError, match=r"line 5: .* sorted by document"):
        list(read(read_uci, text, batch_size=1))


@pytest.mark.parametrize("field", ["real", "integer", "pattern"])
def test_matrix_market_agrees_with_scipy(tmp_path, field):
    matrix = sp.random_array((30, 20), density=0.2, format="csc", random_state=0)
    matrix.data = matrix.data * 100 - 50
    path = tmp_path / "corpus.mtx"
    scipy.io.mmwrite(path, matrix.astype(int) if field == "integer" else matrix, field=field)
    corpus = read_matrix_market(path)
    assert_array_equal(corpus.data.toarray(), scipy.io.mmread(path, spmatrix=False).toarray())
    assert corpus.feature_names is None


def test_vowpal_wabbit_modalities_weights_and_titles(read):
    corpus = read(read_vowpal_wabbit, "one x |tag x y:2 | x\ntwo|tag:3 y:2\n|text a|b")
    assert list(corpus.feature_names) == ["@default_class__x", "tag__x", "tag__y", "text__a|b"]
    assert_array_equal(corpus.data.toarray(), [[2, 1, 2, 0], [0, 0, 6, 0], [0, 0, 0, 1]])
    assert list(corpus.document_ids) == ["one", "two", ""]


@pytest.mark.parametrize(
    ("vocabulary", "names"),
    [
        ("7\n2\tc\t1\n0\tnew york\t5\n1\t\t2\n", ["new york", "", "c"]),
        ("2\tc\t1\n0\t10\t5\n1\tb\t2\n", ["10", "b", "c"]),
        ("1 a\n2 b\n3 c", ["a", "b", "c"]),
        ("c,2\nnew york,0\nb,1", ["new york", "b", "c"]),
        ("10\n20\nwindows 95", ["10", "20", "windows 95"]),
        ("a\n\nc\n\n", ["a", "", "c"]),
        ("\nb\nc", ["", "b", "c"]),
        ("a\n\nb\nc", ["a", "b", "c"]),
        ("a\nb @tag\nc", ["@default_class__a", "@tag__b", "@default_class__c"]),
        ("a @default_class\nb\nc", ["a", "b", "c"]),
        ("a\nnew york\nc", ["a", "new york", "c"]),
        ("a\n\N{NO-BREAK SPACE}\nc", ["a", "\N{NO-BREAK SPACE}", "c"]),
    ],
)
def test_vocabularies_with_modalities_and_phrases(read, vocabulary, names):
    assert list(read(read_uci, SAMPLES[read_uci], vocabulary).feature_names) == names


@pytest.mark.parametrize(
    ("vocabulary", "message"),
    [
        ("a\n\nb\nc", "line 2: a blank line may be spacing or an empty word"),
        ("a text\nb text\nc tag", "line 1: 'a text' may be a phrase.*modalities="),
        ("a\nb tag\nc tag", "line 2: 'b tag' may be a phrase"),
        ("a 3\nb 2\nc 1", "line 1: each word has a number"),
        ("0\ta\t1\n1\tb\t1\n5\tc\t1", "line 1: .* do not run from 0 to 2"),
        (" \n", "line 1: the file holds no words"),
    ],
)
def test_a_doubtful_vocabulary_is_refused(read, vocabulary, message):
    with pytest.raises(ValueError, match="vocab, " + message):
        read(read_ldac, SAMPLES[read_ldac], vocabulary)


def test_phrases_are_told_from_modalities(read):
    def names(lines, **options):
        return list(read(read_ldac, "1 0:1", "\n".join(lines), **options).feature_names)

    phrases = [f"{first} w{second}" for first in "abcdefghijkl" for second in range(60)]
    assert names(phrases) == phrases
    tagged = ["rain", *(f"w{i} tags" for i in range(10))]
    assert names(tagged)[:2] == ["@default_class__rain", "tags__w0"]
    assert names(tagged, modalities=False) == tagged
    assert names(["new york city", "b\ttag"], modalities=True) == ["city__new york", "tag__b"]


@pytest.mark.parametrize(
    ("reader", "header"),
    [(read_uci, f"{1:<20}\n{2:<20}\n{1:<20}\n"), (read_matrix_market, f"{BANNER}{'1 2 1':<50}\n")],
)
def test_a_subset_written_by_gensim_has_all_the_columns(read, reader, header):
    assert_array_equal(read(reader, header + "1 2 4\n").data.toarray(), [[0, 4, 0]])


@each_reader
@pytest.mark.parametrize("cut", [str, str.rstrip])
def test_a_tail_of_nul_bytes_is_ignored_and_reported(read, reader, cut):
    with pytest.warns(UserWarning, match=r"corpus, line \d: the file ends in NUL"):
        corpus = read(reader, cut(SAMPLES[reader]) + "\0" * 2**18)
    assert_array_equal(corpus.data.toarray(), EXPECTED)


@pytest.mark.usefixtures("tiny_blocks")
def test_vowpal_wabbit_labels_are_neither_titles_nor_words(read):
    text = "1 |t a\n\n-1 0.5 'mon |t b:2\n1,3 tue|t a |u c\n|t b\n"
    corpus = read(read_vowpal_wabbit, text)
    assert list(corpus.feature_names) == ["t__a", "t__b", "u__c"]
    assert_array_equal(corpus.data.toarray(), [[1, 0, 0], [0, 2, 0], [1, 0, 1], [0, 1, 0]])
    assert list(corpus.document_ids) == ["", "mon", "tue", ""]
    batches = read(read_vowpal_wabbit, text, batch_size=3)
    assert [list(batch.labels) for batch in batches] == [["1", "-1 0.5", "1,3"], [""]]


def test_numbered_titles_are_not_labels(read):
    corpus = read(read_vowpal_wabbit, "1 2020 |t a\n2 rain wind |t b\n")
    assert (list(corpus.document_ids), corpus.data.sum()) == (["1", "2"], 5)
    assert "labels" not in read(read_vowpal_wabbit, "1 |t a\n")
    assert list(read(read_vowpal_wabbit, "1 |t a\n", labels=True).labels) == ["1"]
    with pytest.raises(ValueError, match="line 2: expected a label"):
        read(read_vowpal_wabbit, "1 |t a\nb c\n", labels=True)


@pytest.mark.usefixtures("tiny_blocks")
def test_a_vocabulary_fixes_the_columns_of_a_vowpal_wabbit_file(read, tmp_path):
    text, names = "a |t new y:2\nb |t new\nc |u y |t x\n", ["t__y", "t__absent", "t__x"]
    expected = [[2, 0, 0], [0, 0, 0], [0, 0, 1]]
    (tmp_path / "words").write_text("y t\nabsent t\nx t\n")
    for vocab in names, tmp_path / "words":
        batches = list(read(read_vowpal_wabbit, text, vocab=vocab, batch_size=2))
        assert_array_equal(sp.vstack([batch.data for batch in batches]).toarray(), expected)
        assert list(batches[1].feature_names) == names
    with pytest.raises(ValueError, match=r"No token .* 'modality__token'"):
        read(read_vowpal_wabbit, text, vocab=["x", "y"])
    with pytest.raises(ValueError, match="'x' twice"):
        read(read_vowpal_wabbit, text, vocab=["x", "x"])


@each_reader
def test_batches_take_no_more_memory_from_a_longer_file(read, reader, monkeypatch):
    monkeypatch.setattr(_files, "CHARACTERS_PER_BLOCK", 2000)
    peaks = []
    for n_documents in (1000, 10_000):
        batches = read(reader, write(reader, np.ones((n_documents, 3))), batch_size=500)
        tracemalloc.start()
        assert sum(batch.data.nnz for batch in batches) == 3 * n_documents
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@each_reader
def test_a_bad_batch_size_is_refused_at_once(read, reader):
    with pytest.raises(ValueError, match="batch_size"):
        read(reader, SAMPLES[reader], batch_size=0)


def test_public_corpora_load_with_their_published_totals(corpora):
    kos = read_uci(corpora / "kos/docword.kos.txt.gz", corpora / "kos/vocab.kos.txt").data
    assert (kos.shape, kos.nnz, kos.sum()) == ((3430, 6906), 353_160, 467_714)
    ap = read_ldac(corpora / "ap/ap.dat.gz", corpora / "ap/vocab.txt").data
    assert (ap.shape, ap.nnz, ap.sum()) == ((2246, 10_473), 302_031, 435_838)
    sotu = read_matrix_market(corpora / "sotu/corpus.mm.gz").data
    assert (sotu.shape, sotu.nnz) == ((89, 16_732), 106_579)
    lenta = read_vowpal_wabbit(corpora / "lenta/vw.txt.gz")
    assert lenta.data.shape[0] == len(set(lenta.document_ids)) == 1100
    assert {name.partition("__")[0] for name in lenta.feature_names} == {"text", "ngramms"}
