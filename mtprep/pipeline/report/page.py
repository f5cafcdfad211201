"""Rendering a report as one self-contained HTML page, which may not fetch any resource."""

import hashlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from importlib import resources

from mtprep import __version__
from mtprep.files import StrPath
from mtprep.files.writing import atomic_write
from mtprep.pipeline.report.charts import LineChart
from mtprep.pipeline.report.sentences import SentenceListing
from mtprep.pipeline.scores.tables import Table

_RESOURCES = resources.files("mtprep.pipeline.report")


def _read_text_resource(name: str) -> str:
    return _RESOURCES.joinpath(name).read_text("utf-8")


def render_template(name: str, **variables: object) -> str:
    """Render this package's template `name`, with the strings in `variables` HTML-escaped."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_read_text_resource),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(name).render(variables)


def write_page(
    path: StrPath,
    title: str,
    tables: Sequence[Table],
    charts: Sequence[LineChart] = (),
    listings: Mapping[str, SentenceListing] | None = None,
) -> None:
    """Write `tables`, `charts` and the sentence `listings` by title to the HTML file `path`.

    The page's Content-Security-Policy permits one script: the search of the sentences.
    """
    script = _read_text_resource("search.js")
    html = render_template(
        "page.html.jinja",
        title=title,
        tables=tables,
        charts=charts,
        listings=listings or {},
        version=__version__,
        font=b64encode(_RESOURCES.joinpath("NotoSansMyanmar.woff2").read_bytes()).decode(),
        stylesheet=_read_text_resource("report.css"),
        script=script,
        script_digest=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with atomic_write(path) as stream:
        stream.write(html.encode(errors="replace"))
