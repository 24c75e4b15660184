"""Every choice about reading."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from schemas.errors import NewsmillError


class NoArticlesError(NewsmillError):
    """A file is whole, but is no table of articles."""


def find_columns(wanted: Iterable[str], header: Iterable[str]) -> dict[str, str]:
    """The header's own spelling of each wanted name. Case and surrounding space do not matter."""
    names = {name.strip().casefold(): name for name in reversed(list(header))}
    return {name: names[key] for name in wanted if (key := name.strip().casefold()) in names}


def no_column(name: str, header: Iterable[str]) -> str:
    """The words for a missing column, with those that there are."""
    seen = ", ".join(repr(found[:40]) for found in list(header)[:60]) or "none"
    return f"no column {name!r} (found: {seen})"


@dataclass(frozen=True)
class Columns:
    """The column that plays each role in a table. Only `article` must exist."""

    id: str = "id"
    article: str = "article"
    summary: str = "highlights"
    title: str = "title"
    split: str = "split"
    date: str = "date"

    def locate(self, header: Iterable[str]) -> dict[str, str]:
        """The header's own name for each role that it fills."""
        found = find_columns(vars(self).values(), header)
        return {role: found[name] for role, name in vars(self).items() if name in found}

    def check(self, header: Iterable[str], path: str) -> None:
        """Raises if a header lacks the article, or a column that the user named."""
        names = list(header)
        found, defaults = self.locate(names), vars(Columns())
        for role, name in vars(self).items():
            if role not in found and (role == "article" or name != defaults[role]):
                error = NewsmillError if "article" in found else NoArticlesError
                raise error(f"{path} has {no_column(name, names)}. Name it with --{role}_column.")


@dataclass(frozen=True)
class ReadingSettings:
    """Which documents are read, and how. Each field means what the flag of its name does."""

    columns: Columns = field(default_factory=Columns)
    keep_columns: tuple[str, ...] = ()
    format: str | None = None
    only_listed: bool = False
    only_with_summary: bool = False
    validation_share: float | None = None
    split_lists: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("keep_columns", "split_lists", "exclude"):
            given = getattr(self, name)
            values = [given] if isinstance(given, str) else map(str, given)
            object.__setattr__(self, name, tuple(dict.fromkeys(values)))
        if not 0 <= (self.validation_share or 0) <= 1:
            raise NewsmillError(f"--validation_share {self.validation_share} is not from 0 to 1.")

    def describe(self) -> dict[str, Any]:
        """The settings under their flags' names. Paths are left out: what they hold counts."""
        paths = ("columns", "split_lists", "exclude")
        return (
            {name: value for name, value in vars(self).items() if name not in paths}
            | {"keep_columns": list(self.keep_columns)}
            | {f"{role}_column": name for role, name in vars(self.columns).items()}
        )

    def locate_kept(self, header: Iterable[str], path: str) -> dict[str, str]:
        """The header's own name for each kept column. Raises if one is missing."""
        names = list(header)
        found = find_columns(self.keep_columns, names)
        for name in self.keep_columns:
            if name not in found:
                raise NewsmillError(f"{path} has {no_column(name, names)} for --keep_columns.")
        return found

    def used_columns(self, header: Iterable[str], path: str) -> list[str]:
        """The header's columns that are read. Raises if one that must exist does not."""
        names = list(header)
        self.columns.check(names, path)
        used = [*self.columns.locate(names).values(), *self.locate_kept(names, path).values()]
        return list(dict.fromkeys(used))
