"""A callback for LiteLLM: `litellm.callbacks = [HeadroomCallback()]`.

In the settings of its proxy, write `callbacks: headroom_filter.litellm.callback`.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from litellm.integrations.custom_logger import CustomLogger

from ._binary import in_thread, redacts
from ._options import RequestOptions, flags
from ._requests import shorten_request

if TYPE_CHECKING:
    from typing_extensions import Unpack

CHAT_CALLS = {
    *("completion", "responses", "generate_content", "generate_content_stream"),
    *("acompletion", "aresponses", "agenerate_content", "agenerate_content_stream"),
    "anthropic_messages",
}
# The arguments that the binary reads. The others hold keys and LiteLLM's own objects.
REQUEST_KEYS = {
    *("model", "messages", "input", "contents", "system", "instructions", "tools", "functions"),
    *("previous_response_id", "conversation", "truncation", "context_management", "cache_control"),
}
# Marks a call's record, so that it is not shortened again on its way out.
DONE = "headroom_done"


class UnmaskedRequest(BaseException):
    """Stops a request that cannot be masked. LiteLLM would log an `Exception`, and send it."""


class HeadroomCallback(CustomLogger):
    """Shortens the tool results in each chat request, as the proxy would."""

    def __init__(self, **options: Unpack[RequestOptions]) -> None:
        super().__init__()
        flags(options, RequestOptions)
        self._options = options

    async def async_pre_call_deployment_hook(
        self, kwargs: dict[str, Any], call_type: object
    ) -> dict[str, Any] | None:
        request = {key: kwargs[key] for key in kwargs if key in REQUEST_KEYS and kwargs[key]}
        has_turns = request.keys() & {"messages", "input", "contents"}
        if getattr(call_type, "value", None) not in CHAT_CALLS or not has_turns:
            return None
        short = await in_thread(shorten_request, request, self._options, as_proxy=True)
        if record := kwargs.get("litellm_logging_obj"):
            record.model_call_details[DONE] = True
        return kwargs | short

    def log_pre_api_call(self, model: str, messages: object, kwargs: Mapping[str, Any]) -> None:
        """The only hook that a plain call has. It is given the body that most providers then get."""
        if kwargs.get(DONE) or kwargs.get("call_type") not in CHAT_CALLS:
            return
        if redacts(self._options):
            raise UnmaskedRequest("with redaction, use LiteLLM's async calls and named arguments")
        body = kwargs.get("additional_args", {}).get("complete_input_dict")
        if isinstance(body, dict):
            body.update(shorten_request(body, self._options, as_proxy=True))


callback = HeadroomCallback()
