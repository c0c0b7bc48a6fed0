"""The options. Each is the command's flag of the same name, which `headroom --help` explains."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TypedDict


class StoreOptions(TypedDict, total=False):
    store: str | PathLike[str] | None
    config: str | PathLike[str] | None


class _FilterOptions(StoreOptions, total=False):
    budget: int | None
    query: str | None
    keep: str | Sequence[str]
    drop: str | Sequence[str]
    lossless: bool
    redact: bool
    no_store: bool


class CompressOptions(_FilterOptions, total=False):
    format: str | None
    against: str | PathLike[str] | None


class RequestOptions(_FilterOptions, total=False):
    include: str | Sequence[str]
    exclude: str | Sequence[str]
    role: str | Sequence[str]
    can_retrieve: bool
    exact_reads: bool
    retire: bool
    defer_tools: bool


class RetrieveOptions(StoreOptions, total=False):
    lines: str | None
    grep: str | None
    ignore_case: bool
    context: int | None
    before_context: int | None
    after_context: int | None
    since: str | None
    until: str | None
    query: str | None
    sql: str | None
    path: str | None
    source: str | None
    budget: int | None
    all: bool


def flags(options: Mapping[str, object], known: type) -> list[str]:
    """The options as flags. A value is joined to its flag, so none can be taken for another."""
    # A misspelt `redact` must not pass for a failure of the binary, which lets the text through.
    if unknown := options.keys() - known.__annotations__.keys():
        raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")
    words = []
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is True:
                words.append(flag)
            elif value is not None and value is not False:
                words.append(f"{flag}={value}")
    return words
