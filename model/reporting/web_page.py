"""The report as one HTML file."""

import base64
from pathlib import Path

import jinja2

from ..files import write_text
from ..i18n import language
from ..resources import RESOURCES
from .blocks import Block


def write_web_page(blocks: list[Block], path: Path) -> None:
    template = jinja2.Template((RESOURCES / "report.html").read_text(encoding="utf-8"), autoescape=True)
    kinds = [(type(block).__name__, block) for block in blocks]
    write_text(
        path, template.render(language=language(), blocks=kinds, base64=lambda png: base64.b64encode(png).decode())
    )
