"""Evaluates formulas in LibreOffice, where it is installed."""

import csv
import os
import re
import shutil
import subprocess
import zipfile

import numpy as np
import pytest

needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")

ENGLISH, GERMAN = 1033, 1031


def calculated(paths, separator=",", language=ENGLISH, recognises_formats=False, sheet=1):
    """The cells of that sheet of each file. With `recognises_formats`, a text file's 5% is a number, as in Excel."""
    folder = paths[0].parent
    command = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    if paths[0].suffix == ".csv":
        special = str(recognises_formats).lower()
        command.append(f"--infilter=CSV:{ord(separator)},34,76,1,,{language},false,{special},false,false,false,0,true")
    command += [
        "--convert-to",
        f"csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,false,false,false,{sheet}",
        "--outdir",
    ]
    subprocess.run([*command, folder / "out", *paths], check=True, capture_output=True, timeout=200)
    newest = (max((folder / "out").glob(f"{path.stem}-*.csv"), key=os.path.getmtime) for path in paths)
    texts = (path.read_text(encoding="utf-8") for path in newest)
    return [list(csv.reader(text.splitlines(keepends=True))) for text in texts]


def filled_down(formula, rows):
    """As it stands that many rows lower."""

    def moved(found):
        return found[0] if found[0].startswith('"') else f"{found[1]}{int(found[2]) + rows}"

    return re.sub(r'"[^"]*"|(?<![0-9A-Z.])([A-Z]{1,2})([0-9]+)', moved, formula)


def forget_results(path):
    """A workbook stores each formula's last result. Without those, whoever opens it must calculate."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, re.sub(rb'(?: t="\w+")?>(<f>[^<]*</f>)<v>[^<]*</v>', rb">\1", content))


def numbers(cells):
    """NaN for an error or a blank. A formula may take over the look of its cells, such as a currency's."""

    def number(cell):
        found = re.fullmatch(r"\$?(-?[0-9.]+(?:E[-+]?[0-9]+)?)(%?)", cell)
        assert found or re.fullmatch(r"|#(N/A|VALUE!|NUM!|DIV/0!)|Err:50[23]", cell), cell
        return float(found[1]) / (100 if found[2] else 1) if found else np.nan

    return np.array(list(map(number, cells)))
