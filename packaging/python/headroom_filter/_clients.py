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
    for http in _http_clients(client):
        _shorten_sends(http, options)
    return client


def _http_clients(client: Any) -> list[Any]:
    if google := getattr(client, "_api_client", None):
        if google._async_httpx_client is None or google._use_google_auth_sync():
            raise TypeError("a Google client with a client certificate cannot be wrapped")
        # It would otherwise send its async requests with aiohttp, if that is installed.
        google._http_options.httpx_async_client = google._async_httpx_client
        return [google._httpx_client, google._async_httpx_client]
    if hasattr(getattr(client, "_client", None), "send"):
        return [client._client]
    raise TypeError(f"{type(client).__name__} is not a client of Anthropic, OpenAI or Google")


def _shorten_sends(http: Any, options: RequestOptions) -> None:
    """Every request of an httpx client goes through its `send`, before its hooks see it."""
    # A second wrapping takes the place of the first.
    send = vars(http).setdefault("_send_without_headroom", http.send)

    def plain(request: Any, **settings: Any) -> Any:
        if _is_chat(request):
            request = _shortened(request, request.read(), options)
        return send(request, **settings)

    async def awaited(request: Any, **settings: Any) -> Any:
        if _is_chat(request):
            request = await in_thread(_shortened, request, await request.aread(), options)
        return await send(request, **settings)

    http.send = awaited if hasattr(http, "aclose") else plain


def _shortened(request: Any, body: bytes, options: RequestOptions) -> Any:
    if request.headers.get("authorization", "").startswith("AWS4-"):
        excuse("the request is signed: call shorten() before the client does", options)
        return request
    short = shorten_request(body, options, as_proxy=True)
    headers = request.headers.copy()
    headers.pop("transfer-encoding", None)
    headers["content-length"] = str(len(short))
    return type(request)(
        request.method, request.url, headers=headers, content=short, extensions=request.extensions
    )


def _is_chat(request: Any) -> bool:
    return bool(request.method == "POST" and request.url.path.rstrip("/").endswith(CHAT_ENDINGS))
