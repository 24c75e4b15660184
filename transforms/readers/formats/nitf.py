"""The New York Times Annotated Corpus's NITF files."""

import html.entities
import re
from pathlib import PurePosixPath

from lxml import etree

from transforms.articles import Article, Reason, Reject, iso_date
from transforms.readers.names import date_in_path
from transforms.readers.rows import as_metadata
from transforms.readers.settings import ReadingSettings
from transforms.readers.sources import Source

_DECLARATION = re.compile(r"\A\s*(<\?xml[^>]*\?>)?")

# What `--keep_columns` offers besides the date: attributes, and lists of elements' texts.
_ATTRIBUTES = {
    "url": ("pubdata", "ex-ref"),
    "desk": ("meta[@name='dsk']", "content"),
    "online_sections": ("meta[@name='online_sections']", "content"),
    "print_section": ("meta[@name='print_section']", "content"),
    "print_page": ("meta[@name='print_page_number']", "content"),
}
_LISTS = {
    "descriptors": "classifier[@type='descriptor']",
    "general_descriptors": "classifier[@type='general_descriptor']",
    "taxonomic_classifiers": "classifier[@type='taxonomic_classifier']",
    "types_of_material": "classifier[@type='types_of_material']",
    "people": "identified-content/{*}person",
    "organizations": "identified-content/{*}org",
    "locations": "identified-content/{*}location",
    "bylines": "byline[@class='print_byline']",
}


def parse_nitf(text: str, source: Source, settings: ReadingSettings) -> Article | Reject:
    """Reads `full_text` and `abstract`. No DTD is loaded and no declared entity is expanded."""
    stem = PurePosixPath(source.own_path).stem
    kept = settings.locate_kept(["date", *_LISTS, *_ATTRIBUTES], source.path)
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
        date = _date(root, source.path)
        metadata = {name: _column(root, own, date) for name, own in kept.items()}
    except (etree.XMLSyntaxError, ValueError) as error:
        return Reject(source.name, Reason.UNREADABLE, f"not NITF XML: {error}", stem)
    doc_id = _attribute(root, "doc-id", "id-string") or stem
    return Article(
        doc_id=doc_id.zfill(7) if doc_id.isdigit() else doc_id,
        text="\n\n".join(filter(None, paragraphs)),
        summary=[clause.strip() for clause in abstract.split(";") if clause.strip()],
        title=title or None,
        corpus="nyt",
        date=date,
        source=source.name,
        metadata=as_metadata(metadata),
    )


def _column(root: etree._Element, name: str, date: str | None) -> list[str] | str | None:
    if name in _LISTS:
        texts = map(_text, root.iterfind(f".//{{*}}{_LISTS[name]}"))
        return list(dict.fromkeys(filter(None, texts)))
    return iso_date(date) if name == "date" else _attribute(root, *_ATTRIBUTES[name]) or None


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


def _date(root: etree._Element, path: str) -> str | None:
    year, month, day = (
        _attribute(root, f"meta[@name='publication_{part}']", "content")
        for part in ("year", "month", "day_of_month")
    )
    candidates = (
        _attribute(root, "pubdata", "date.publication")[:8],
        year + month.zfill(2) + day.zfill(2),
        date_in_path(path),
    )
    return next((date for date in candidates if re.fullmatch(r"\d{8}", date)), None)
