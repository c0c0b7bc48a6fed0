"""Shortens each chat request of an official SDK. All three send theirs with httpx."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

from ._binary import excuse, in_thread
from ._options import RequestOptions, flags
from ._requests import shorten_request

if TYPE_CHECKING:
    from typing_extensions import Unpack

C = TypeVar("C")

# How the paths end whose bodies hold a conversation, to generate from or to count.
CHAT_ENDINGS = (
    "/messages",
    "/messages/count_tokens",
    ":rawPredict",
    ":streamRawPredict",
    "/chat/completions",
    "/responses",
    "/responses/compact",
    "/responses/input_tokens",
    ":generateContent",
    ":streamGenerateContent",
    ":countTokens",
    "/interactions",
    "/invoke",
    "/invoke-with-response-stream",
)


def wrap(client: C, **options: Unpack[RequestOptions]) -> C:
    """Makes a client of Anthropic, OpenAI or Google shorten its requests, as the proxy would.

    It changes the client and returns it. Copies from `with_options` share the change.
    """
    flags(options, RequestOptions)
    hook = _Hook(options)
    for http in _http_clients(client):
        others = [
            other
            for other in http.event_hooks["request"]
            if not isinstance(getattr(other, "__self__", None), _Hook)
        ]
        # It comes first, so that a hook which logs or signs sees what is sent.
        own = hook.on_async_request if hasattr(http, "aclose") else hook.on_request
        http.event_hooks["request"] = [own, *others]
    return client


def _http_clients(client: Any) -> list[Any]:
    if google := getattr(client, "_api_client", None):
        if google._async_httpx_client is None or google._use_google_auth_sync():
            raise TypeError("a Google client with a client certificate cannot be wrapped")
        # It would otherwise send its async requests with aiohttp, if that is installed.
        google._http_options.httpx_async_client = google._async_httpx_client
        return [google._httpx_client, google._async_httpx_client]
    if hasattr(getattr(client, "_client", None), "event_hooks"):
        return [client._client]
    raise TypeError(f"{type(client).__name__} is not a client of Anthropic, OpenAI or Google")


class _Hook:
    def __init__(self, options: RequestOptions) -> None:
        self.options = options

    def on_request(self, request: Any) -> None:
        if _is_chat(request):
            self._shorten(request, request.read())

    async def on_async_request(self, request: Any) -> None:
        if _is_chat(request):
            await in_thread(self._shorten, request, await request.aread())

    def _shorten(self, request: Any, body: bytes) -> None:
        if request.headers.get("authorization", "").startswith("AWS4-"):
            excuse("the request is signed: call shorten() before the client does", self.options)
            return
        short = shorten_request(body, self.options, as_proxy=True)
        request.headers["content-length"] = str(len(short))
        # A hook cannot return another request, so this one takes the new one's content.
        new = type(request)(request.method, request.url, content=short)
        request.stream, request._content = new.stream, short


def _is_chat(request: Any) -> bool:
    return bool(request.method == "POST" and request.url.path.rstrip("/").endswith(CHAT_ENDINGS))
