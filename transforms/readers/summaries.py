"""Reads a table of new summaries, by document id."""

from collections.abc import Iterable
from dataclasses import dataclass

from schemas.errors import NewsmillError
from transforms.articles import MAX_SUMMARY_CHARS, Reject
from transforms.readers.decoding import decompressed
from transforms.readers.files import naming_faults
from transforms.readers.formats import format_of
from transforms.readers.notes import Notes
from transforms.readers.rows import row_article
from transforms.readers.settings import Columns, ReadingSettings, no_column
from transforms.readers.sources import Source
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

    def check(self, header: Iterable[str], path: str) -> None:
        names = list(header)
        for role in ("id", "summary"):
            if role not in self.locate(names):
                problem = no_column(getattr(self, role), names)
                raise NewsmillError(f"{path} has {problem}. Name it with --{role}_column.")


def read_summaries(path: str, columns: Columns) -> Summaries:
    """Any bad row is an error: skipping it would leave an old summary looking like a new one."""
    if not (kind := format_of(path)) or not kind.rows:
        raise NewsmillError(f"{path} is not a table of summaries: use .jsonl, .csv or .parquet.")
    settings = ReadingSettings(_SummaryColumns(id=columns.id, summary=columns.summary))
    summaries: Summaries = {}
    with storage.open_binary(path) as file, naming_faults(path):
        source = Source(decompressed(file), path, path, Notes(), file=file)
        for number, item in kind.rows(source, settings):
            where = source.at(number)
            if not isinstance(item, Reject):
                settings.columns.check(item, where)
            row = (
                item
                if isinstance(item, Reject)
                else row_article(item, settings, source, number, "")
            )
            if isinstance(row, Reject):
                raise NewsmillError(f"{where}: {row.detail}.")
            if not row.doc_id or row.doc_id in summaries:
                fault = f"repeats the id {row.doc_id}" if row.doc_id else "has no id"
                raise NewsmillError(f"{where} {fault}.")
            if sum(map(len, row.summary)) > MAX_SUMMARY_CHARS:
                raise NewsmillError(f"{where} has over {MAX_SUMMARY_CHARS:,} characters.")
            summaries[row.doc_id] = row.summary
    if not summaries:
        raise NewsmillError(f"{path} holds no summaries.")
    return summaries
