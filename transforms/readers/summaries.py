"""Reads a table of new summaries, by document id."""

from collections.abc import Iterable
from dataclasses import dataclass

from schemas.errors import NewsmillError
from transforms.articles import MAX_SUMMARY_CHARS, Reject
from transforms.readers.files import DAMAGE, TABLES
from transforms.readers.formats import detect_format
from transforms.readers.rows import Columns, row_article
from transforms.support import storage

Summaries = dict[str, list[str] | str]


@dataclass(frozen=True)
class _SummaryColumns(Columns):
    """The table readers look for an article, so here the summary stands in for it."""

    def locate(self, header: Iterable[str]) -> dict[str, str]:
        """A column that no flag names may also have the name that shards give it."""
        names, defaults = list(header), Columns()
        found = Columns(self.id, self.summary).locate(names)
        ours = Columns("doc_id", "summary").locate(names)
        for role, usual in (
            ("id", self.id == defaults.id),
            ("article", self.summary == defaults.summary),
        ):
            if usual and role in ours:
                found.setdefault(role, ours[role])
        located = {role: found[role] for role in ("id", "article") if role in found}
        return located | ({"summary": located["article"]} if "article" in located else {})

    def missing(self, header: Iterable[str]) -> str | None:
        names = list(header)
        for role in ("id", "summary"):
            if role not in self.locate(names):
                seen = ", ".join(repr(name[:30]) for name in names[:12]) or "none"
                name = getattr(self, role)
                return f"no column {name!r} (found: {seen}). Name it with --{role}_column"
        return None


def read_summaries(path: str, columns: Columns) -> Summaries:
    """Any bad row is an error: skipping it would leave an old summary looking like a new one."""
    kind = detect_format(path)
    if kind not in TABLES:
        raise NewsmillError(f"{path} is not a table of summaries: use .jsonl, .csv or .parquet.")
    columns = _SummaryColumns(id=columns.id, summary=columns.summary)
    summaries: Summaries = {}
    try:
        with storage.open_binary(path) as file:
            for number, row in TABLES[kind](file, path, columns):
                where = f"{path}:{number}"
                if not isinstance(row, Reject) and (problem := columns.missing(row)):
                    raise NewsmillError(f"{where} has {problem}.")
                item = row if isinstance(row, Reject) else row_article(row, columns, "", where)
                if isinstance(item, Reject):
                    raise NewsmillError(f"{where}: {item.detail}.")
                if not item.doc_id or item.doc_id in summaries:
                    fault = f"repeats the id {item.doc_id}" if item.doc_id else "has no id"
                    raise NewsmillError(f"{where} {fault}.")
                if sum(map(len, item.summary)) > MAX_SUMMARY_CHARS:
                    raise NewsmillError(f"{where} has over {MAX_SUMMARY_CHARS:,} characters.")
                summaries[item.doc_id] = item.summary
    except DAMAGE as error:
        raise NewsmillError(f"{path} is truncated or damaged: {error}") from error
    if not summaries:
        raise NewsmillError(f"{path} holds no summaries.")
    return summaries
