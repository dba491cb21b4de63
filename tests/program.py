"""The program as a command."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stdout

import pytest

from model.cli.fit_command import fit
from model.resources import HOME


def fit_json(*arguments):
    """What `fit --json` prints, in this process."""
    with redirect_stdout(io.StringIO()) as printed:
        assert fit([*map(str, arguments), "--json"]) == 0
    return json.loads(printed.getvalue())


def process(*arguments, python=(), **environment):
    env = {name: value for name, value in (os.environ | environment).items() if value is not None}
    return subprocess.run(
        [sys.executable, *python, HOME / "main.py", *arguments], capture_output=True, encoding="utf-8", env=env
    )


def assert_contains(result, expected, tolerance=1e-6):
    """Assert that the JSON value `result` has all of `expected`, with numbers within a relative `tolerance`."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(result[key], value, tolerance)
    elif isinstance(expected, list):
        for result_item, expected_item in zip(result, expected, strict=True):
            assert_contains(result_item, expected_item, tolerance)
    else:
        assert result == (pytest.approx(expected, rel=tolerance) if isinstance(expected, float) else expected)
