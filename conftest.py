"""Skips the tests and doctests that need ONNX Runtime, on a Python for which it has no build."""

import sys

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    error = call.excinfo and call.excinfo.value
    # A doctest wraps what its example raised.
    error = getattr(error, "exc_info", (None, error))[1]
    if (
        isinstance(error, ImportError)
        and error.name == "onnxruntime"
        and sys.version_info >= (3, 15)
    ):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1] or 0, "ONNX Runtime is not available")
    return report
