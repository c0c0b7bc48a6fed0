"""Shortens what a tool returns, once, before it enters the conversation."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Callable, Coroutine, Mapping
from typing import TYPE_CHECKING, Any, ParamSpec, overload

from ._binary import excuse, in_thread
from ._options import RequestOptions, flags
from ._requests import is_model, shorten_request

if TYPE_CHECKING:
    from typing import Protocol

    from typing_extensions import Unpack

P = ParamSpec("P")

# The types of the parts of a message. A list of these is content, and not data.
BLOCK_TYPES = {"text", "image", "image_url", "audio", "video", "file", "document"}

if TYPE_CHECKING:

    class Decorator(Protocol):
        def __call__(self, tool: Callable[P, object], /) -> Callable[P, Any]: ...


def shorten_result(
    tool: str, arguments: Mapping[str, object], content: Any, options: RequestOptions
) -> Any:
    """A text, or a list of blocks, as a conversation would have it: a file read keeps every line,
    a retrieval stays as it is, and the settings for this tool or command apply."""
    # The ledger counts a result once for each id.
    call_id = os.urandom(8).hex()
    call = {"id": call_id, "type": "function", "function": {"name": tool, "arguments": arguments}}
    messages = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call_id, "content": content},
    ]
    return shorten_request(messages, options, as_proxy=False)[1]["content"]


@overload
def shortened(
    tool: Callable[P, Coroutine[Any, Any, object]], /, **options: Unpack[RequestOptions]
) -> Callable[P, Coroutine[Any, Any, Any]]: ...
@overload
def shortened(
    tool: Callable[P, object], /, **options: Unpack[RequestOptions]
) -> Callable[P, Any]: ...
@overload
def shortened(**options: Unpack[RequestOptions]) -> Decorator: ...
def shortened(
    tool: Callable[..., Any] | None = None, /, **options: Unpack[RequestOptions]
) -> Callable[..., Any]:
    """Decorates a tool's function, plain or async, so that its result is shortened.

    A dict, a list or a Pydantic model becomes text. Give the model `RetrievalTool` too, or say
    `lossless=True`.
    """
    # Importing this takes longer than a call, so only those who use it pay.
    import inspect

    flags(options, RequestOptions)
    if tool is None:
        return functools.partial(shortened, **options)
    signature = inspect.signature(tool)
    name = getattr(tool, "__name__", type(tool).__name__)

    def finish(result: object, args: tuple[object, ...], kwargs: dict[str, object]) -> object:
        arguments = dict(zip(signature.parameters, args, strict=False)) | kwargs
        return _shorten_value(name, arguments, result, options)

    def plain(*args: object, **kwargs: object) -> object:
        return finish(tool(*args, **kwargs), args, kwargs)

    async def awaited(*args: object, **kwargs: object) -> object:
        return await in_thread(finish, await tool(*args, **kwargs), args, kwargs)

    wrapper: Any = functools.wraps(tool)(awaited if inspect.iscoroutinefunction(tool) else plain)
    if signature.return_annotation not in (str, "str"):
        # A framework would hold the text to the type of the data.
        wrapper.__signature__ = signature.replace(return_annotation=signature.empty)
        wrapper.__annotations__ = {
            key: hint for key, hint in wrapper.__annotations__.items() if key != "return"
        }
    decorated: Callable[..., Any] = wrapper
    return decorated


def _shorten_value(
    tool: str, arguments: dict[str, object], result: object, options: RequestOptions
) -> object:
    if result is None or isinstance(result, int | float):
        return result
    if not (isinstance(result, str) or _is_content(result)):
        try:
            result = _as_json(result)
        except (TypeError, ValueError) as failure:
            excuse(f"cannot read the result of {tool}: {failure}", options)
            return result
    # Only words can name a command or a file. The rest may be a framework's own context.
    words = {
        key: os.fspath(value) if isinstance(value, os.PathLike) else value
        for key, value in arguments.items()
        if isinstance(value, str | list | os.PathLike)
    }
    return shorten_result(tool, words, result, options)


def _is_content(result: object) -> bool:
    def is_block(item: object) -> bool:
        return isinstance(item, dict) and str(item.get("type")) in BLOCK_TYPES

    return isinstance(result, list) and bool(result) and all(map(is_block, result))


def _as_json(result: object) -> str:
    def dump(value: Any) -> object:
        if not is_model(value):
            raise TypeError(f"{type(value).__name__} is not JSON")
        return value.model_dump(mode="json")

    # A tuple has a meaning of its own to frameworks, such as a result with an attachment.
    if isinstance(result, tuple):
        raise TypeError("a tuple is not JSON")
    return json.dumps(result, default=dump, ensure_ascii=False, separators=(",", ":"))
