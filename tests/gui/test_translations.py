import gettext
import io
import string

from babel.messages.mofile import write_mo
from fontTools.ttLib import TTFont
from matplotlib import font_manager

from model.plotting.palette import FONT_FILE
from model.resources import RESOURCES
from resources.translations.update import messages_in_source, stored


def places(text):
    return {(name, form) for _text, name, form, _conversion in string.Formatter().parse(text) if name}


def test_no_translation_is_missing_or_stale():
    assert {message.id for message in stored() if message.id} == {
        message.id for message in messages_in_source() if message.id
    }
    for message in filter(lambda message: message.id, stored()):
        source, translated = (
            (message.id[0], message.string[0]) if message.pluralizable else (message.id, message.string)
        )
        assert translated, source
        assert places(source) == places(translated), source


def test_the_compiled_catalogue_is_up_to_date():
    write_mo(fresh := io.BytesIO(), stored())
    shipped = (RESOURCES / "translations" / "zh.mo").read_bytes()
    first, second = (
        gettext.GNUTranslations(io.BytesIO(data))._catalog | {"": ""} for data in (fresh.getvalue(), shipped)
    )
    assert first == second


def test_the_bundled_fonts_have_every_character_that_ships():
    covered = set()
    for path in (FONT_FILE, font_manager.findfont("DejaVu Sans")):
        with TTFont(str(path)) as font:
            covered |= set(map(chr, font.getBestCmap()))
    files = [RESOURCES / "translations" / "zh.po", *RESOURCES.glob("lessons/*"), *RESOURCES.glob("examples/*")]
    assert {sign for path in files for sign in path.read_text("utf-8")} - covered == {"\n"}
