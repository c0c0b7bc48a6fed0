"""Finds and runs the binary, and decides what its failure means."""

import os
import re
import subprocess
import sys
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# A call takes milliseconds, and some seconds for a gigabyte.
TIMEOUT_SECONDS = 60
# With this status `retrieve` says that it has the original, and nothing in it matched.
NO_MATCH = 1


class HeadroomError(Exception):
    """The binary could not do what was asked."""


class HeadroomWarning(UserWarning):
    """Something cost savings, but no content."""


def binary() -> str:
    """The path of the binary: `HEADROOM_BINARY`, or the one that came with this package."""
    if named := os.environ.get("HEADROOM_BINARY"):
        return named
    # `PATH` will not do: the environment may not be active, and another tool has our name.
    # Every installer puts commands beside a folder at most this far above the package.
    names = ["Scripts/headroom.exe", "bin/headroom.exe"] if os.name == "nt" else ["bin/headroom"]
    places = (folder / name for folder in Path(__file__).parents[1:5] for name in names)
    path = next((place for place in places if place.is_file()), None)
    if path is None:
        raise HeadroomError("the binary is missing: reinstall headroom-filter")
    with path.open("rb") as file:
        if file.read(2) == b"#!":
            raise HeadroomError(f"another package has replaced {path}: reinstall headroom-filter")
    return str(path)


def run(words: list[str], text: str = "") -> "subprocess.CompletedProcess[bytes]":
    """Runs the binary on this text. Any end but success, or finding no match, is an error."""
    try:
        done = subprocess.run(
            [binary(), *words],
            # Half of a surrogate pair has no UTF-8, and is spelt out.
            input=text.encode(errors="backslashreplace"),
            capture_output=True,
            check=False,
            timeout=TIMEOUT_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise HeadroomError(f"cannot run headroom: {error}") from error
    if done.returncode == NO_MATCH and words[0] == "retrieve":
        return done
    if done.returncode != 0:
        raise HeadroomError(message(done) or f"headroom ended with status {done.returncode}")
    if done.stderr:
        warnings.warn(message(done), HeadroomWarning, stacklevel=3)
    return done


def message(done: "subprocess.CompletedProcess[bytes]") -> str:
    return done.stderr.decode(errors="replace").strip()


def excuse(failure: object, options: Mapping[str, object]) -> None:
    """Warns that a text is to pass unchanged, or raises if it had to be masked."""
    if redacts(options):
        raise HeadroomError(f"{failure}; nothing passes unmasked")
    warnings.warn(f"{failure}; the text passes unchanged", HeadroomWarning, stacklevel=3)


def redacts(options: Mapping[str, object]) -> bool:
    """Whether redaction is asked for, here or in a file. A binary that has failed cannot say."""
    if options.get("redact"):
        return True
    if sys.platform == "win32":
        users = os.environ.get("APPDATA", "")
    elif sys.platform == "darwin":
        users = "~/Library/Application Support"
    else:
        users = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    here = Path(os.path.abspath(""))
    folders = [Path(os.path.expanduser(users), "headroom-filter"), here, *here.parents]
    named = Path(str(options.get("config") or os.environ.get("HEADROOM_CONFIG", "")))
    files = [named, *(folder / "headroom.toml" for folder in folders)]
    # Without its zero bytes, ASCII in UTF-16 reads the same.
    texts = (file.read_bytes().replace(b"\0", b"") for file in files if os.path.isfile(file))
    return any(re.search(rb"(?m)^[^#\n]*redact\W*true", text) for text in texts)


async def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    # Importing this takes longer than a call, so only those who use it pay.
    import asyncio

    return await asyncio.to_thread(work, *args, **kwargs)
