import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sklearn_topics._kernels import parsing


def parse_numbers(numbers):
    text = "".join(f"1 1 {number}\n" for number in numbers).encode()
    return parsing.parse_triples(text, 1, 1, 1, True, True, -1)[3]


@pytest.mark.parametrize("style", ["{!r}", "{:.18e}", "{:.6f}", "{:.30f}", "{:.0f}"])
def test_numbers_are_rounded_exactly_as_python_rounds_them(style):
    rng = np.random.default_rng(0)
    values = rng.normal(size=20_000) * 10.0 ** rng.integers(-30, 30, 20_000)
    numbers = [style.format(value) for value in values.tolist()]
    assert_array_equal(parse_numbers(numbers), list(map(float, numbers)))


@given(st.text("0123456789.eE+-", min_size=1, max_size=25))
@example("9007199254740993")
@example("9007199254740993.001")
@example("1e-99999999999999999999999")
@example("5.")
@example(".5")
@example(".")
@example("1e")
def test_a_field_is_a_number_just_when_python_finds_it_finite(field):
    try:
        expected = float(field)
    except ValueError:
        expected = np.nan
    if np.isfinite(expected):
        assert parse_numbers([field]) == [expected]
    else:
        with pytest.raises(ValueError, match="line 1: expected a number"):
            parse_numbers([field])


FIELDS = st.sampled_from(["1", "9", "10", "07", "1234567", "12345678", "0", "2.5", "", "1 1", "x"])


@given(
    st.lists(st.tuples(st.sampled_from(["1", "12", "12345678"]), FIELDS, FIELDS), max_size=4),
    st.sampled_from([10, 2**30]),
)
def test_plain_lines_are_read_as_lines_with_trailing_spaces_are(entries, n_words):
    def parse(ending):
        lines = [line for entry in entries for line in (f"{entry[0]} 1 1", " ".join(entry))]
        text = "".join(line + ending for line in [*lines, "%" * 20]).encode()
        try:
            arrays = parsing.parse_triples(text, 1, 2**30, n_words, True, False, -1)
        except ValueError as error:
            return str(error)
        return [array.tolist() for array in arrays]

    assert parse("\n") == parse(" \n")


def test_the_densest_text_fits_its_arrays():
    rows, *_ = parsing.parse_ldac(b"0\n" * 100, 1, 0, 1)
    _, _, words, *_ = parsing.parse_vowpal_wabbit(b"t" + b" a" * 100 + b"\n", 1, 0, {})
    assert len(rows) == len(words) == 100


def test_text_without_a_last_newline_is_refused():
    with pytest.raises(ValueError, match="newline"):
        parsing.parse_ldac(b"1 0:1", 1, 0, 1)
