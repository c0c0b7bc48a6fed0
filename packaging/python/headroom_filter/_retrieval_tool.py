"""The tool with which a model gets back what was omitted."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from ._binary import HeadroomError, in_thread, message, run
from ._options import RetrieveOptions, StoreOptions, flags

if TYPE_CHECKING:
    from typing_extensions import Unpack

# What a model gets if it names no part. Shown whole, an original could fill its context.
DEFAULT_BUDGET = 20_000

DESCRIPTION = (
    "Fetch what a `[headroom: ... headroom retrieve HASH]` marker omitted. Ask for a part with"
    " lines, grep, since and until, query or path, or count and group with sql."
)
PARAMETERS = {
    "hash": "The HASH in the marker",
    "lines": 'Only these lines, counted from 1, such as "120-180" or "3-9,70"',
    "grep": "Only the lines that match this regular expression",
    "context": "Lines of context around each grep match",
    "since": 'Only a log\'s events from this time on, such as "14:03", or "5m" before its end',
    "until": "Only a log's events up to this time",
    "query": "Only what best matches this question",
    "sql": "One SQLite SELECT on the table `rows`: line, text, each named field, and for logs"
    " time, level and kind",
    "path": 'Only the JSON values at this pointer, such as "/items/3" or "/items/*/id"',
}


class RetrievalTool:
    """Give it the same `store` and `config` as the calls that shorten."""

    # By this name, headroom knows that the model can retrieve, and leaves the results alone.
    name = "headroom_retrieve"
    description = DESCRIPTION

    def __init__(self, **options: Unpack[StoreOptions]) -> None:
        self._flags = flags(options, StoreOptions)

    @property
    def parameters(self) -> dict[str, Any]:
        """The JSON Schema of its arguments."""
        properties = {
            name: {"type": "integer" if name == "context" else "string", "description": said}
            for name, said in PARAMETERS.items()
        }
        return {"type": "object", "properties": properties, "required": ["hash"]}

    def definition(self, api: Literal["anthropic", "chat", "responses", "google"]) -> Any:
        """Its entry in a request's `tools`. `chat` and `responses` are OpenAI's APIs."""
        named = {"name": self.name, "description": self.description}
        function = {**named, "parameters": self.parameters}
        return {
            "anthropic": {**named, "input_schema": self.parameters},
            "chat": {"type": "function", "function": function},
            "responses": {"type": "function", **function, "strict": False},
            "google": {"function_declarations": [function]},
        }[api]

    def run(self, arguments: Mapping[str, object] | str) -> str:
        """The answer to a model's call. A mistake in it gets an answer that the model can read."""
        try:
            given = dict(json.loads(arguments) if isinstance(arguments, str) else arguments)
        except (TypeError, ValueError):
            return "the arguments are not a JSON object"
        # Some models fill in every optional field, with an empty string or a zero.
        part: dict[str, object] = {name: str(given[name]) for name in PARAMETERS if given.get(name)}
        hash = str(part.pop("hash", ""))
        words = flags(part or {"budget": DEFAULT_BUDGET}, RetrieveOptions)
        try:
            done = run(["retrieve", *self._flags, *words, "--", hash])
        except HeadroomError as error:
            return str(error)
        return done.stdout.decode(errors="backslashreplace") or message(done)

    async def arun(self, arguments: Mapping[str, object] | str) -> str:
        """`run`, without blocking the event loop."""
        return await in_thread(self.run, arguments)

    @property
    def function(self) -> Callable[..., str]:
        """The same as a typed and documented function, which frameworks make a tool of."""

        def headroom_retrieve(
            hash: str,
            lines: str = "",
            grep: str = "",
            context: int = 0,
            since: str = "",
            until: str = "",
            query: str = "",
            sql: str = "",
            path: str = "",
        ) -> str:
            return self.run(locals())

        arguments = "".join(f"\n    {name}: {said}" for name, said in PARAMETERS.items())
        headroom_retrieve.__doc__ = f"{DESCRIPTION}\n\nArgs:{arguments}"
        # Some frameworks cannot read annotations that are strings.
        types = {name: int if name == "context" else str for name in [*PARAMETERS, "return"]}
        headroom_retrieve.__annotations__ = types
        return headroom_retrieve
