"""Middleware for LangChain's agents: `create_agent(..., middleware=[HeadroomMiddleware()])`."""

from __future__ import annotations

import dataclasses
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage
from langchain_core.tools import StructuredTool
from langgraph.types import Command

from ._binary import in_thread
from ._options import RequestOptions, flags
from ._results import shorten_result
from ._retrieval_tool import RetrievalTool

if TYPE_CHECKING:
    from typing_extensions import Unpack

Result = ToolMessage | Command[Any]


class HeadroomMiddleware(AgentMiddleware):
    """Shortens each tool's result as it enters the history, and gives the agent `RetrievalTool`."""

    def __init__(self, **options: Unpack[RequestOptions]) -> None:
        flags(options, RequestOptions)
        self._options = options
        retrieval = RetrievalTool(store=options.get("store"), config=options.get("config"))
        omits_nothing = options.get("lossless") or options.get("no_store")
        tool = StructuredTool.from_function(retrieval.function, parse_docstring=True)
        self.tools = [] if omits_nothing else [tool]

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Result]
    ) -> Result:
        return self._shorten(request, handler(request))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Result]]
    ) -> Result:
        return await in_thread(self._shorten, request, await handler(request))

    def _shorten(self, request: ToolCallRequest, result: Result) -> Result:
        call = request.tool_call

        def short(message: Any) -> Any:
            if not isinstance(message, ToolMessage):
                return message
            content = shorten_result(call["name"], call["args"], message.content, self._options)
            return message.model_copy(update={"content": content})

        if isinstance(result, ToolMessage):
            result = short(result)
        elif isinstance(result.update, dict) and isinstance(result.update.get("messages"), list):
            messages = [short(message) for message in result.update["messages"]]
            result = dataclasses.replace(result, update={**result.update, "messages": messages})
        return result
