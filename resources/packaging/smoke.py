"""python smoke.py PROGRAM: check a built or installed program from another folder, with an awkward path."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
import pyreadstat
import xlsxwriter

EXPORTS = {
    "report": "r.pdf",
    "plot": "p.pdf",
    "gif": "t.gif",
    "output": "o.csv",
    "script": "s.py",
    "workbook": "w.xlsx",
    "notebook": "n.ipynb",
    "history": "h.csv",
    "latex": "f.tex",
    "spreadsheet": "c.txt",
    "python": "f.py",
    "save": "e.gradlab",
}
PATIENCE = 120
"""In seconds, for the window to open on a busy machine."""
SUBMISSIONS = Path(__file__).resolve().parents[2] / "tests" / "files" / "release-3.0.0" / "class" / "resaved"
HEADERS = ["a", "b", "y"]
ROWS = [(1, 1, 8), (2, 5, 22), (4, 2, 17), (5, 7, 34), (6, 3, 24)]


def write_other_kinds(folder: Path) -> list[str]:
    """One table in the kinds of file whose readers are loaded only when they are needed."""
    with xlsxwriter.Workbook(folder / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for line, cells in enumerate([HEADERS, *ROWS]):
            sheet.write_row(line, 0, cells)
    pyreadstat.write_sav(pl.DataFrame(ROWS, dict.fromkeys(HEADERS, pl.Float64), orient="row"), folder / "t.sav")
    attributes = "".join(f"@attribute {name} numeric\n" for name in HEADERS)
    data = "".join(f"{a},{b},{y}\n" for a, b, y in ROWS)
    (folder / "t.arff").write_text(f"@relation t\n{attributes}@data\n{data}", "utf-8")
    lines = "".join(f"<tr><td>{a}<td>{b}<td>{y}" for a, b, y in [HEADERS, *ROWS])
    (folder / "t.html").write_text(f"<html><table>{lines}</table></html>", "utf-8")
    return ["t.xlsx", "t.sav", "t.arff", "t.html"]


def wait_until_open(window: subprocess.Popen[bytes], preferences: Path) -> None:
    """Then end it. It writes its preferences once the file is open, and is given a moment more in which to fail."""
    deadline = time.monotonic() + PATIENCE
    while not preferences.exists() and window.poll() is None and time.monotonic() < deadline:
        time.sleep(0.1)
    try:
        sys.exit(f"The window closed with status {window.wait(2)}.")
    except subprocess.TimeoutExpired:
        window.kill()


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory(" 实验 室") as name:
        folder = Path(name)
        environment = {**os.environ, "GRADIENT_LAB_HOME": name, "QT_QPA_PLATFORM": "offscreen", "LANGUAGE": "zh"}
        (folder / "表.csv").write_text("面积,楼层,价格\n1,1,8\n2,5,22\n4,2,17\n5,7,34\n6,3,24\n", encoding="gbk")
        flags = [word for flag, file in EXPORTS.items() for word in (f"--{flag}", file)]
        fit = [str(program), "fit", "表.csv", "--statistics", "--formula", "f.txt", *flags]
        subprocess.run(fit, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
        assert (folder / "f.txt").read_text("utf-8") == "价格 = 2 × 面积 + 3 × 楼层 + 3\n"
        assert all((folder / file).stat().st_size for file in EXPORTS.values())
        for table in write_other_kinds(folder):
            fit = [str(program), "fit", table, "--formula", "f.txt"]
            fit += ["--report", "r.html"] if table == "t.xlsx" else []
            subprocess.run(fit, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
            assert (folder / "f.txt").read_text("utf-8") == "y = 2 × a + 3 × b + 3\n", table
        marks = [str(program), "marks", str(SUBMISSIONS), "--output", "m.xlsx"]
        subprocess.run(marks, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
        with subprocess.Popen([program, "e.gradlab"], cwd=folder, env=environment) as window:
            wait_until_open(window, folder / "preferences.json")
        assert "Traceback" not in (folder / "gradient-lab.log").read_text("utf-8")
        assert "e.gradlab" in (folder / "preferences.json").read_text("utf-8"), "the window did not open the file"
    print("The program reads, trains, exports, marks and opens its window.")


if __name__ == "__main__":
    main()
