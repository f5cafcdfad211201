"""Model-written sentence pairs, in each table format."""

import csv
import io
from html import escape

from mtprep.corpus.parallel.pairs import read_rows

PAIRS = [
    ("The tea is hot.", "လက်ဖက်ရည်က ပူတယ်။"),
    ('"Come," he said; so I came.', '"လာပါ" လို့ ပြောတယ်။'),
    ("Yes, 1,000 & more <b>", "ဟုတ်ကဲ့, ၁,၀၀၀"),
    ("I live in Bago.", "ကျွန်တော် ပဲခူးမှာ နေတယ်။"),
]


def format_csv(rows, **dialect):
    """Format `rows` with a csv.writer that has the options in `dialect`."""
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def format_unquoted(rows, delimiter="\t"):
    """Join the cells of `rows` with `delimiter`, without quoting."""
    return "".join(delimiter.join(row) + "\n" for row in rows)


def format_tmx(pairs, encoding="UTF-8"):
    """Format `pairs` as TMX that has extra markup, and that declares `encoding`."""
    units = "".join(
        f'<tu><note>x</note><tuv xml:lang="my-MM"><seg>{escape(my)}</seg></tuv>\n'
        f'<tuv xml:lang="fr"><seg>Non</seg></tuv><tuv lang="EN-us">\n'
        f"<seg><bpt i='1'>&lt;i&gt;</bpt><hi>{escape(en)}</hi>\n  </seg></tuv></tu>\n"
        for en, my in pairs
    )
    head = f'<?xml version="1.0" encoding="{encoding}"?>\n<!DOCTYPE tmx SYSTEM "tmx14.dtd">\n'
    return f"{head}<tmx><header/><body>\n{units}</body></tmx>"


def parse_pairs(directory, *texts, columns=None):
    """Write one or two `texts` to files in `directory`, and return the pairs read from them."""
    paths = [directory / name for name in ("first", "second")[: len(texts)]]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    return [row[1:] for row in read_rows(tuple(paths), columns)]
