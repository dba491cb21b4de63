"""Record what `fit` prints for many tables and settings, to show that a refactoring changes no result.

    python -m tests.recorded_output record before.json TABLE...    in a checkout of the earlier commit
    python -m tests.recorded_output compare before.json            in the changed checkout

Numbers must agree within a relative 1e-9. With --numbers-only, sentences may differ.
"""

import argparse
import io
import json
import math
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from model.cli.fit_command import fit

FLAG_SETS = (
    ["--statistics"],
    ["--validation", "0.25", "--optimizer", "adam", "--epochs", "20"],
    ["--loss", "huber", "--statistics"],
    ["--loss", "poisson", "--standard-errors", "robust"],
    ["--ridge", "auto"],
    ["--lasso", "0.05", "--no-intercept"],
    ["--degree", "2", "--batch-size", "8", "--epochs", "5"],
    ["--improve"],
    ["--forecast", "3"],
)
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-9, 1e-12
SENTENCE_KEYS = {"verdict", "notes", "text", "reason", "prediction_notes", "error"}


def run_fit(arguments):
    """Return the exit status of `fit`, with its JSON and its error message."""
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
        status = fit([*arguments, "--json", "--language", "en"])
    return {"status": status, "result": json.loads(output.getvalue() or "null"), "error": errors.getvalue()}


def list_cases(tables):
    """Return each table with the first flag set, and with one of the others in rotation."""
    rotating_sets = FLAG_SETS[1:]
    return [
        [str(table.resolve()), *flags]
        for index, table in enumerate(tables)
        for flags in (FLAG_SETS[0], rotating_sets[index % len(rotating_sets)])
    ]


def find_differences(expected, actual, ignored_keys, path=""):
    """Yield a line for each part of the JSON value `expected` that `actual` lacks or contradicts."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in expected.keys() - ignored_keys:
            yield from find_differences(expected[key], actual.get(key, "(missing)"), ignored_keys, f"{path}.{key}")
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, (expected_item, actual_item) in enumerate(zip(expected, actual, strict=True)):
            yield from find_differences(expected_item, actual_item, ignored_keys, f"{path}[{index}]")
    elif isinstance(expected, float) and isinstance(actual, float):
        if not math.isclose(expected, actual, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE):
            yield f"{path}: {actual}, expected {expected}"
    elif expected != actual:
        yield f"{path}: {actual!r:.200}, expected {expected!r:.200}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["record", "compare"])
    parser.add_argument("recording", type=Path)
    parser.add_argument("tables", type=Path, nargs="*")
    parser.add_argument("--numbers-only", action="store_true")
    options = parser.parse_args()
    if options.action == "record":
        cases = [{"arguments": arguments, "output": run_fit(arguments)} for arguments in list_cases(options.tables)]
        options.recording.write_text(json.dumps(cases), encoding="utf-8")
        print(f"{len(cases)} cases recorded")
        return 0
    cases, failure_count = json.loads(options.recording.read_bytes()), 0
    for case in cases:
        ignored_keys = SENTENCE_KEYS if options.numbers_only else set()
        if differences := list(find_differences(case["output"], run_fit(case["arguments"]), ignored_keys)):
            failure_count += 1
            print(" ".join(case["arguments"]), *differences[:3], sep="\n  ")
    print(f"{len(cases) - failure_count} of {len(cases)} cases agree")
    return int(failure_count > 0)


if __name__ == "__main__":
    sys.exit(main())
