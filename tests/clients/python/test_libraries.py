"""The real libraries, against the scripted model."""

import asyncio
import json
from collections.abc import Callable, Sequence
from typing import Any

import anthropic
import headroom_filter as headroom
import litellm
import openai
import pytest
from google import genai
from google.genai import types
from headroom_filter.langchain import HeadroomMiddleware
from headroom_filter.litellm import HeadroomCallback, UnmaskedRequest
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic

from launch import KEY
from model import MARKER, Json, Model
from proxy import FATAL, LOG

Scripted = Callable[[Sequence[str | Json]], Model]
ARGUMENTS = json.dumps({"command": "./service"})
RETRIEVAL = headroom.RetrievalTool()


def chat_request() -> dict[str, Any]:
    call = {"id": "a", "type": "function", "function": {"name": "bash", "arguments": ARGUMENTS}}
    bash = {"name": "bash", "parameters": {"type": "object", "properties": {}}}
    return {
        "messages": [
            {"role": "user", "content": "Go"},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "a", "content": LOG},
        ],
        "tools": [{"type": "function", "function": bash}, RETRIEVAL.definition("chat")],
    }


def openai_chat(url: str, is_async: bool) -> object:
    client = openai.AsyncOpenAI if is_async else openai.OpenAI
    wrapped = headroom.wrap(client(base_url=f"{url}/v1", api_key=KEY))
    return wrapped.with_options(max_retries=0).chat.completions.create(model="m", **chat_request())


def openai_responses(url: str, is_async: bool) -> object:
    client = openai.AsyncOpenAI if is_async else openai.OpenAI
    items: Any = [
        {"type": "function_call", "call_id": "a", "name": "bash", "arguments": ARGUMENTS},
        {"type": "function_call_output", "call_id": "a", "output": LOG},
    ]
    tools: Any = [{"type": "function", "name": "bash"}, RETRIEVAL.definition("responses")]
    wrapped = headroom.wrap(client(base_url=f"{url}/v1", api_key=KEY))
    return wrapped.responses.create(model="m", input=items, tools=tools)


def anthropic_stream(url: str, is_async: bool) -> object:
    client = anthropic.AsyncAnthropic if is_async else anthropic.Anthropic
    call = {"type": "tool_use", "id": "a", "name": "bash", "input": {}}
    messages: Any = [
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": LOG}]},
    ]
    tools: Any = [{"name": "bash", "input_schema": {}}, RETRIEVAL.definition("anthropic")]
    # A second wrapping takes the place of the first.
    wrapped = headroom.wrap(headroom.wrap(client(base_url=url, api_key=KEY), lossless=True))
    return wrapped.messages.create(
        model="m", max_tokens=9, messages=messages, tools=tools, stream=True
    )


def google(url: str, is_async: bool) -> object:
    client = headroom.wrap(genai.Client(api_key=KEY, http_options={"base_url": url}))
    tools: Any = [{"function_declarations": [{"name": "bash"}]}, RETRIEVAL.definition("google")]
    contents: list[types.ContentUnionDict] = [
        types.ModelContent(types.Part.from_function_call(name="bash", args={})),
        types.UserContent(types.Part.from_function_response(name="bash", response={"output": LOG})),
    ]

    async def awaited() -> object:
        config = types.GenerateContentConfig(tools=tools)
        return await client.aio.models.generate_content(model="m", contents=contents, config=config)

    if is_async:
        return awaited()
    return client.models.generate_content(model="m", contents=contents, config={"tools": tools})


def assert_digest(result: str) -> None:
    marker = MARKER.search(result)
    assert marker and FATAL in result and len(result) < len(LOG) / 10, result[:300]
    assert headroom.retrieve(marker[1]) == LOG


def finish(reply: object) -> None:
    if asyncio.iscoroutine(reply):
        asyncio.run(reply)


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("sdk", [openai_chat, openai_responses, anthropic_stream, google])
def test_a_wrapped_client_sends_a_digest(
    sdk: Callable[[str, bool], object], is_async: bool, scripted: Scripted
) -> None:
    model = scripted([])
    finish(sdk(model.url, is_async))
    assert_digest(*model.results)


def test_a_model_with_no_tools_loses_nothing(scripted: Scripted) -> None:
    sent: list[bytes] = []
    hooks = {"request": [lambda request: sent.append(request.content)]}
    http = openai.DefaultHttpxClient(event_hooks=hooks)
    client = openai.OpenAI(base_url=scripted([]).url, api_key=KEY, http_client=http)
    messages = [{"role": "tool", "tool_call_id": "a", "content": LOG}]
    headroom.wrap(client).chat.completions.create(model="m", messages=messages)  # type: ignore[arg-type]
    assert ", nothing omitted" in json.loads(*sent)["messages"][0]["content"]


def test_a_wrapped_client_sends_nothing_that_it_could_not_mask(
    scripted: Scripted, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("HEADROOM_BINARY", "/bin/false")
    model = scripted([])
    client = openai.OpenAI(base_url=model.url, api_key=KEY, max_retries=0)
    with pytest.raises((openai.APIConnectionError, headroom.HeadroomError)):
        headroom.wrap(client, redact=True).chat.completions.create(model="m", **chat_request())
    assert not model.requests


@pytest.mark.parametrize("call", [litellm.completion, litellm.acompletion])
@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
def test_litellm_sends_a_digest(
    provider: str, call: Any, scripted: Scripted, monkeypatch: pytest.MonkeyPatch
) -> None:
    use_callback(HeadroomCallback(), monkeypatch)
    model, request = scripted([]), chat_request()
    finish(call(model=f"{provider}/m", api_base=model.url, api_key=KEY, **request))
    assert_digest(*model.results)
    assert request["messages"][2]["content"] == LOG


def test_litellm_masks_or_sends_nothing(
    scripted: Scripted, monkeypatch: pytest.MonkeyPatch
) -> None:
    use_callback(HeadroomCallback(redact=True), monkeypatch)
    model, request = scripted([]), chat_request()
    request["messages"][2]["content"] = "password=hunter2"
    request |= {"model": "openai/m", "api_base": model.url, "api_key": KEY}
    with pytest.raises(UnmaskedRequest):
        litellm.completion(**request)
    finish(litellm.acompletion(**request))
    assert model.requests == [["password=REDACTED_1"]]


def use_callback(callback: HeadroomCallback, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(litellm, "callbacks", [callback])
    # LiteLLM copies each callback there, where it would outlive the test.
    monkeypatch.setattr(litellm, "input_callback", [])


@pytest.mark.parametrize("is_async", [False, True])
def test_a_langchain_agent_reads_a_digest_and_retrieves(is_async: bool, scripted: Scripted) -> None:
    def bash(command: str, description: str) -> str:
        """Runs a command."""
        return LOG

    model = scripted(["./service", {"lines": "1-200"}])
    chat = ChatAnthropic.model_validate({"model": "m", "base_url": model.url, "api_key": KEY})
    agent = create_agent(chat, [bash], middleware=[HeadroomMiddleware()])
    task: Any = {"messages": [{"role": "user", "content": "Go"}]}
    finish(agent.ainvoke(task) if is_async else agent.invoke(task))
    digest, retrieved = model.results
    assert_digest(digest)
    assert retrieved.splitlines() == LOG.splitlines()[:200]
