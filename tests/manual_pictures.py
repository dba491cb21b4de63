"""python -m tests.manual_pictures: draw the pictures of docs/images again, from the real window and made-up tables."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageQt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication

from tests.tables import monthly
from tests.user import User

IMAGES = Path(__file__).parents[1] / "docs" / "images"
CHINESE = {
    "flats": "二手房",
    "Area (m²)": "面积 (㎡)",
    "Age (years)": "房龄 (年)",
    "To metro (km)": "距地铁 (km)",
    "District": "城区",
    "Price (¥10k)": "总价 (万元)",
    "centre": "市中心",
    "suburb": "郊区",
    "Month": "月份",
    "Sales": "销量",
    "sales": "月销量",
    "Sample": "样品",
    "Nitrate (mg/L)": "硝酸盐 (mg/L)",
    "Absorbance": "吸光度",
    "standards": "标准曲线",
    "river": "河水",
    "well": "井水",
    "tap": "自来水",
    **{f"Std {at}": f"标样 {at}" for at in range(1, 8)},
}


def flats():
    random, rows = np.random.default_rng(4), 400
    area, age = random.integers(35, 150, rows), random.integers(0, 40, rows)
    metro, district = random.uniform(0.1, 4, rows).round(1), random.choice(["centre", "suburb"], rows)
    price = area * np.where(district == "centre", 5.2, 2.4) - 2.5 * age - 30 * np.log(metro) + 120
    columns = {"Area (m²)": area, "Age (years)": age, "To metro (km)": metro, "District": district}
    return pd.DataFrame({**columns, "Price (¥10k)": (price + random.normal(0, 14, rows)).round().astype(int)})


def sales():
    frame = monthly(60)
    return pd.DataFrame({"Month": (frame.date + pd.DateOffset(years=7)).dt.strftime("%Y-%m"), "Sales": frame.sales})


def standards():
    return pd.DataFrame(
        {
            "Sample": [*(f"Std {at}" for at in range(1, 8)), "river", "well", "tap"],
            "Nitrate (mg/L)": [*"0123456", "", "", ""],
            "Absorbance": [0.004, 0.191, 0.412, 0.588, 0.817, 0.991, 1.214, 0.93, 0.52, 0.15],
        }
    )


class Photographer:
    def __init__(self, language, folder):
        self.language, self.folder = language, folder
        self.words = CHINESE if language == "zh" else {}
        self.user = User()
        self.user.do(f"language_{language}")
        self.frames = []

    def open(self, make):
        path = self.folder / f"{self.words.get(make.__name__, make.__name__)}.csv"
        make().rename(columns=self.words).replace(self.words).to_csv(path, index=False)
        self.user.open(path)

    def shot(self, dialog=None):
        self.user.idle(400)
        picture = self.user.window.grab()
        if dialog:
            with QPainter(picture) as painter:
                painter.fillRect(picture.rect(), "#50000000")
                painter.drawPixmap(picture.rect().center() - dialog.rect().center(), dialog.grab())
        pixels = ImageQt.fromqpixmap(picture).convert("RGB")
        return pixels.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)

    def save(self, name, dialog=None):
        self.shot(dialog).save(IMAGES / f"{name}.{self.language}.png", optimize=True)

    def film(self, milliseconds, dialog=None):
        self.frames.append((self.shot(dialog), milliseconds))

    def film_the_training(self):
        self.user.train()
        self.user.do("reset")
        for _ in range(5):
            self.film(220)
            for _ in range(3):
                self.user.do("step")
        self.user.do("skip")

    def improvement(self):
        def apply(dialog):
            self.film(2200, dialog)
            self.save("improve", dialog)
            dialog.accept()

        self.open(flats)
        self.film(1300)
        self.film_the_training()
        self.film(2200)
        self.user.do("improve", apply)
        self.user.wait(lambda: not self.user.answers)
        self.user.do("skip")
        self.film(4000)
        (first, *rest), durations = zip(*self.frames, strict=True)
        first.save(IMAGES / f"improve.{self.language}.gif", append_images=rest, duration=durations, loop=0)

    def everything(self):
        user = self.user
        user.train()
        self.save("training")
        user.tab("landscape")
        self.save("landscape")
        user.tab("training")
        user.do("example_exam")
        user.train()
        user.click(user.window.result.remedy)
        user.do("skip")
        self.save("yes_or_no")
        user.do("undo")
        user.do("lesson_1")
        self.save("lesson")
        self.improvement()
        user.do("undo")
        self.open(sales)
        user.do("improve", lambda dialog: dialog.accept())
        user.wait(lambda: not user.answers)
        user.do("skip")
        user.tab("predict")
        self.save("forecast")
        user.do("undo")
        self.open(standards)
        user.train()
        self.save("calibration")
        user.leave()


if __name__ == "__main__":
    application = QApplication([])
    for each in ("en", "zh"):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["GRADIENT_LAB_HOME"] = str(Path(scratch, "own"))
            Photographer(each, Path(scratch)).everything()
