"""Reads reports back, as their readers would."""

import base64
import io
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import openpyxl
import pytest


class Page(HTMLParser):
    """A report's `text`, its `tags`, the `addresses` that it refers to, and the text of its `figures`."""

    def __init__(self, content):
        super().__init__()
        self.text, self.tags, self.addresses, self.figures = "", set(), [], []
        self.feed(re.sub(r"(?s)<style>.*?</style>", "", content.decode()))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]
        if tag == "img":
            svg = ElementTree.fromstring(base64.b64decode(self.addresses[-1].partition(",")[2]))
            self.figures.append(" ".join(text.text or "" for text in svg.iterfind(".//{*}text")))

    def handle_data(self, data):
        self.text += data + " "


def pdf_text(content):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext, from Poppler")
    found = subprocess.run(["pdftotext", "-raw", "-", "-"], input=content, capture_output=True, check=True)
    return found.stdout.decode()


def workbook_cells(content):
    book = openpyxl.load_workbook(io.BytesIO(content))
    return [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value is not None]


def squeezed(text):
    """Without the spaces and breaks that layout adds."""
    return re.sub(r"[\s\u200b]", "", text)


def every_text(report):
    """All that a reader can find in each format, squeezed."""
    page, cells = Page(report.html()), workbook_cells(report.xlsx())
    return {
        "html": squeezed(page.text + "".join(page.figures)),
        "pdf": squeezed(pdf_text(report.pdf())),
        "xlsx": squeezed("".join(str(cell.value) for cell in cells)),
    }
