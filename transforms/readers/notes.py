"""What the user should hear of an input, though it is no error."""

from collections.abc import Container
from dataclasses import dataclass, field
from enum import Enum

_QUALITY = "The models expect ordinary text, so annotation quality suffers."


class Note(Enum):
    """A kind of note: what is counted, in the singular and the plural, and the rest."""

    IGNORED_FILE = "file was", "files were", "not read as articles, such as {}."
    IGNORED_MEMBER = "archive member was", "archive members were", "not read, such as {}."
    NO_ARTICLES = "table in an archive was", "tables in archives were", "not read: {}"
    UNUSED_LIST = (
        "split list was",
        "split lists were",
        "not used, such as {}. Pass --split_lists, with files outside any archive whose names say "
        "train, val or test.",
    )
    EMPTY = "file holds", "files hold", "no documents, such as {}."
    NO_SUMMARY = "table has", "tables have", "no summary in any row, and so no labels: {}"
    NO_COLUMNS = "article has", "articles have", "no columns for --keep_columns, such as {}."
    UNCLEAR_DATE = (
        "row has",
        "rows have",
        "an unclear date, which was left out, such as {}. Write dates as YYYY-MM-DD.",
    )
    UNLISTED = (
        "article is",
        "articles are",
        "in no split list, and joined the training split, such as {}. --only_listed skips them.",
    )
    SKIPPED_UNLISTED = "document was", "documents were", "skipped by --only_listed, such as {}."
    SKIPPED_NO_SUMMARY = (
        "article was",
        "articles were",
        "skipped by --only_with_summary, such as {}.",
    )
    LOWER_CASED = "article is", "articles are", "lower-cased, such as {}. " + _QUALITY
    FOREIGN = (
        "article does",
        "articles do",
        "not seem to be in English, such as {}. The models know no other language, so the "
        "annotations of such text are wrong.",
    )
    TOKENISED = "article is", "articles are", "already tokenised, such as {}. " + _QUALITY


@dataclass
class Notes:
    """A count and the first example for each kind of note, by its name."""

    counts: dict[str, tuple[int, str]] = field(default_factory=dict)

    def add(self, note: Note, example: str, count: int = 1) -> None:
        """Counts more of a kind."""
        earlier, example = self.counts.get(note.name, (0, example))
        self.counts[note.name] = (earlier + count, example)

    def update(self, later: "Notes") -> None:
        """Adds the notes on a later part of the input."""
        for name, (count, example) in later.counts.items():
            self.add(Note[name], example, count)

    def warnings(self, but: Container[Note] = ()) -> list[str]:
        """A warning for each kind."""
        found = []
        for name, (count, example) in self.counts.items():
            one, many, rest = Note[name].value
            if Note[name] not in but:
                found.append(f"{count:,} {one if count == 1 else many} {rest.format(example)}")
        return found
