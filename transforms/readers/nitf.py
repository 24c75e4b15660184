"""The New York Times Annotated Corpus's NITF files."""

import html.entities
import re
from pathlib import PurePosixPath

from lxml import etree

from transforms.articles import Article, Reason, Reject

_DECLARATION = re.compile(r"\A\s*(<\?xml[^>]*\?>)?")
_DATE_IN_PATH = re.compile(r"(\d{4})/(\d\d)(?:\.\w+!(?:\./)?\d\d)?/(\d\d)/[^/]+$")


def parse_nitf(text: str, path: str, source: str) -> Article | Reject:
    """Reads `full_text` and `abstract`. No DTD is loaded and no declared entity is expanded."""
    stem = PurePosixPath(path).stem
    # Without huge_tree, libxml2 refuses elements that are nested more than 256 deep.
    parser = etree.XMLParser(
        resolve_entities=False, load_dtd=False, no_network=True, huge_tree=False
    )
    try:
        root = etree.fromstring(_DECLARATION.sub("", text), parser)
        if etree.QName(root).localname != "nitf":
            raise ValueError(f"the root element is <{root.tag}>, not <nitf>")
        blocks = root.iterfind(".//{*}block[@class='full_text']")
        paragraphs = [_text(p) for block in blocks for p in block.iterfind(".//{*}p")]
        abstract = ";".join(map(_text, root.iterfind(".//{*}abstract")))
        title = next(map(_text, root.iterfind(".//{*}hl1")), "")
    except (etree.XMLSyntaxError, ValueError) as error:
        return Reject(source, Reason.UNREADABLE, f"not NITF XML: {error}", stem)
    doc_id = _attribute(root, "doc-id", "id-string") or stem
    return Article(
        doc_id=doc_id.zfill(7) if doc_id.isdigit() else doc_id,
        text="\n\n".join(filter(None, paragraphs)),
        summary=[clause.strip() for clause in abstract.split(";") if clause.strip()],
        title=title or None,
        corpus="nyt",
        date=_date(root, source),
        source=source,
    )


def _text(element: etree._Element) -> str:
    """An element's text. HTML's named characters are known without the DTD that defines them."""
    for entity in element.iter(etree.Entity):
        if f"{entity.name};" not in html.entities.html5:
            raise ValueError(f"the entity &{entity.name}; is not expanded")
    text = "".join(element.itertext())
    for name in {entity.name for entity in element.iter(etree.Entity)}:
        text = text.replace(f"&{name};", html.entities.html5[f"{name};"])
    return text.strip()


def _attribute(root: etree._Element, path: str, name: str) -> str:
    element = root.find(f".//{{*}}{path}")
    return "" if element is None else str(element.get(name, "")).strip()


def _date(root: etree._Element, source: str) -> str | None:
    year, month, day = (
        _attribute(root, f"meta[@name='publication_{part}']", "content")
        for part in ("year", "month", "day_of_month")
    )
    in_path = _DATE_IN_PATH.search(source)
    candidates = (
        _attribute(root, "pubdata", "date.publication")[:8],
        year + month.zfill(2) + day.zfill(2),
        "".join(in_path.groups()) if in_path else "",
    )
    return next((date for date in candidates if re.fullmatch(r"\d{8}", date)), None)
