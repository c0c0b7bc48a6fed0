"""Shortens the tool results in a chat request."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ._binary import HeadroomError, excuse, in_thread, run
from ._options import RequestOptions, flags

if TYPE_CHECKING:
    from typing_extensions import Unpack

R = TypeVar("R")


def shorten(request: R, **options: Unpack[RequestOptions]) -> R:
    """A copy of a request, or of a list of messages, with its tool results shortened.

    It may be JSON text, or hold an SDK's own objects. All that does not change is shared with
    the original. A failure is treated as by `compress`.
    """
    return shorten_request(request, options, as_proxy=False)


async def ashorten(request: R, **options: Unpack[RequestOptions]) -> R:
    """`shorten`, without blocking the event loop."""
    return await in_thread(shorten_request, request, options, as_proxy=False)


def shorten_request(request: R, options: RequestOptions, *, as_proxy: bool) -> R:
    """`as_proxy` says that the request is whole, so a model with no tools in it has none."""
    words = ["messages", *flags(options, RequestOptions), *(["--as-proxy"] if as_proxy else [])]
    try:
        if isinstance(request, bytes):
            return cast(R, run(words, request.decode()).stdout)
        if isinstance(request, str):
            return cast(R, run(words, request).stdout.decode())
        sent = json.dumps(request, default=_as_data, ensure_ascii=False)
        return cast(R, _merged(request, json.loads(sent), json.loads(run(words, sent).stdout)))
    except (HeadroomError, ValueError) as failure:
        excuse(failure, options)
        return request


def _as_data(value: Any) -> object:
    """What the binary is shown of a value that JSON lacks. Bytes and the like hold no result."""
    if isinstance(value, Mapping):
        return dict(value)
    if is_model(value):
        return value.model_dump(exclude_none=True, warnings=False)
    return None if value is None else ""


def is_model(value: object) -> bool:
    """Whether this is an instance of a Pydantic model, as the SDKs' own objects are."""
    return hasattr(value, "model_dump") and not isinstance(value, type)


def _merged(original: Any, sent: Any, short: Any) -> Any:
    """The original with the changes that turned `sent`, its form in JSON, into `short`."""
    if sent == short:
        return original
    if isinstance(sent, list) and isinstance(short, list):
        return _merged_items(original, sent, short)
    if not (isinstance(sent, dict) and isinstance(short, dict)):
        return short
    fields = dict(original)
    members = {key: _merged(fields.get(key), sent.get(key), short[key]) for key in short}
    return original.model_copy(update=members) if is_model(original) else members


def _merged_items(original: Any, sent: list[Any], short: list[Any]) -> list[Any]:
    if len(sent) == len(short):
        return list(map(_merged, original, sent, short))
    # Items have come or gone, so only those that are unchanged can be matched.
    return [original[sent.index(item)] if item in sent else item for item in short]
