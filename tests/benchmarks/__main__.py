"""python -m tests.benchmarks [PART ...]: print the figures of docs/performance.md as Markdown."""

import argparse
import json
import os
import tempfile
from pathlib import Path

from tests.benchmarks import accuracy, drawing, features, forecasts, formulas, prediction, processes, training
from tests.benchmarks.measure import table

RATIOS = ["Measure", "Gradient Lab", "Baseline", "Ratio", "Target"]
PARTS = {
    "training": lambda folder: table(RATIOS, training.rows()),
    "formulas": lambda folder: table(RATIOS, formulas.rows(flags.tables)),
    "drawing": lambda folder: table(RATIOS, drawing.rows(folder)),
    "processes": lambda folder: table(RATIOS, processes.ratios(folder)),
    "window": lambda folder: features.in_the_window(folder),
    "fit": lambda folder: features.through_fit(folder),
    "limits": lambda folder: table(["Measure", "Result"], processes.limits(folder)),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)} (default: all)")
parser.add_argument("--nist", type=Path, help="a folder with NIST's linear regression sets and certified.json")
parser.add_argument(
    "--tables", type=Path, help="a folder of CSV files, each with its target last, to time the search on"
)
parser.add_argument("--predict", type=Path, help="a folder of CSV files, each with its target last, to predict")
parser.add_argument("--series", type=Path, help="a JSON file of series to forecast, as forecasts.py describes")
parser.add_argument("--folder", type=Path, help="keep the generated tables here between runs")
flags = parser.parse_args()
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
with tempfile.TemporaryDirectory() as scratch:
    os.environ["GRADIENT_LAB_HOME"] = str(Path(scratch, "own"))
    for name in flags.parts or ([] if flags.nist or flags.series or flags.predict else PARTS):
        print(f"\n### {name}\n", flush=True)
        PARTS[name](flags.folder or Path(scratch))
if flags.predict:
    print("\n### prediction\n")
    table(prediction.HEADERS, prediction.rows(flags.predict))
if flags.series:
    print("\n### forecasts\n")
    series = json.loads(flags.series.read_text(encoding="utf-8"))
    table(["Set", "Series", "Error over Theta's", "95% intervals held"], forecasts.errors(series))
    table(RATIOS, forecasts.times(series))
if flags.nist:
    print("\n### accuracy\n")
    table(["Set", "Exact solution", "Standard errors", "scikit-learn", "statsmodels"], accuracy.rows(flags.nist))
