import gc
import os
import threading
import uuid

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Each core has a process of tests already.
os.environ["LANGUAGE"] = "en"

from gui.platform import libraries

# As the program loads them.
libraries.load_polars()
libraries.load_matplotlib()

import matplotlib
import pytest
from hypothesis import HealthCheck, settings
from matplotlib import pyplot

from model.i18n import set_language
from model.plotting.lettering import use_fonts
from tests.effort import IS_THOROUGH, cases

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=cases(60),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp(f"own-{uuid.uuid4().hex[:12]}", numbered=False)  # Numbering lists them all.
    monkeypatch.setenv("GRADIENT_LAB_HOME", str(folder))
    set_language("en")
    return folder


@pytest.fixture
def own_plot_settings():
    """For a test that runs an exported script, which sets matplotlib's fonts for the whole process."""
    matplotlib.use("agg")
    use_fonts()
    fonts = {name: matplotlib.rcParams[name] for name in ("font.family", "text.parse_math")}
    yield
    pyplot.close("all")
    matplotlib.rcParams.update(fonts)


@pytest.fixture
def user(qapp, qtbot, request):
    """Someone at the real window. Afterwards no dialog may be unanswered, and no thread or widget left."""
    from tests.user import User

    threads, widgets = threading.active_count(), len(qapp.allWidgets())
    gc.freeze()  # The collection below need not go through the libraries.
    person = User(sees_plots=IS_THOROUGH or not request.node.get_closest_marker("not_about_plots"))
    yield person
    person.leave()
    gc.collect()
    gc.unfreeze()
    assert not person.surprises
    assert threading.active_count() == threads
    assert len(qapp.allWidgets()) <= widgets


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write
