"""Shortens one text, and gives it back."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, NamedTuple

from ._binary import NO_MATCH, HeadroomError, excuse, in_thread, run
from ._options import CompressOptions, RetrieveOptions, flags

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Compressed(NamedTuple):
    text: str
    """What the model should read."""
    hash: str | None
    """The original's name for `retrieve`, or `None` if nothing is omitted."""
    tokens_in: int
    """Both counts are 0 if the binary failed."""
    tokens_out: int
    format: str

    def __str__(self) -> str:
        return self.text


def compress(text: str, **options: Unpack[CompressOptions]) -> Compressed:
    """The shorter form of a text.

    If the binary fails, that is the text itself, with a `HeadroomWarning`. If redaction was asked
    for, `HeadroomError` is raised instead.
    """
    words = ["--json", *flags(options, CompressOptions)]
    try:
        said = json.loads(run(words, text).stdout)
    except (HeadroomError, ValueError) as failure:
        excuse(failure, options)
        return Compressed(text, None, 0, 0, "text")
    return Compressed(
        said["output"], said["hash"], said["tokens_in"], said["tokens_out"], said["format"]
    )


def retrieve(hash: str, **options: Unpack[RetrieveOptions]) -> str:
    """An original, or the part of it that the options choose. It is empty if nothing matches.

    An unknown hash or a bad request raises `HeadroomError`.
    """
    done = run(["retrieve", *flags(options, RetrieveOptions), "--", hash])
    return "" if done.returncode == NO_MATCH else done.stdout.decode(errors="backslashreplace")


async def acompress(text: str, **options: Unpack[CompressOptions]) -> Compressed:
    """`compress`, without blocking the event loop."""
    return await in_thread(compress, text, **options)


async def aretrieve(hash: str, **options: Unpack[RetrieveOptions]) -> str:
    """`retrieve`, without blocking the event loop."""
    return await in_thread(retrieve, hash, **options)
