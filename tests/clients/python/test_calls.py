"""`compress`, `retrieve`, `shorten`, the decorator and the retrieval tool."""

import asyncio
import inspect
import json
import subprocess
from pathlib import Path
from typing import Any

import headroom_filter as headroom
import pytest
from google.genai import types
from headroom_filter import HeadroomError, HeadroomWarning, RetrievalTool
from langchain_core.messages import AIMessage, ToolMessage

from model import MARKER
from proxy import FATAL, LOG

SECRET = "dsn=postgres://app:hunter2@db\n"
ORDERS = [{"id": n, "state": "paid", "total": n * 7} for n in range(200)]


def request_with(result: str) -> dict[str, Any]:
    return {"model": "m", "messages": [{"role": "tool", "tool_call_id": "a", "content": result}]}


def test_a_log_folds_and_comes_back() -> None:
    short = headroom.compress(LOG)
    assert short.hash and short.hash in short.text and FATAL in short.text
    assert short.format == "log" and 0 < short.tokens_out < short.tokens_in / 10
    assert headroom.retrieve(short.hash) == LOG
    assert headroom.retrieve(short.hash, lines="301") == LOG.splitlines(keepends=True)[300]
    assert headroom.retrieve(short.hash, grep="no such line") == ""
    with pytest.raises(HeadroomError, match="0123456789ab"):
        headroom.retrieve("0123456789ab")


def test_line_ends_and_any_script_come_back() -> None:
    log = LOG.replace("\n", "\r\n").replace("served", "sérvé 注文 😀")
    short = headroom.compress(log)
    assert short.hash and headroom.retrieve(short.hash) == log


def test_the_async_twins_give_the_same() -> None:
    async def calls() -> None:
        short = await headroom.acompress(LOG, budget=200)
        assert short == headroom.compress(LOG, budget=200) and short.tokens_out <= 200
        assert short.hash and await headroom.aretrieve(short.hash) == LOG
        assert await headroom.ashorten(request_with(LOG)) == headroom.shorten(request_with(LOG))

    asyncio.run(calls())


def test_a_value_is_never_taken_for_a_flag(home: Path) -> None:
    short = headroom.compress(LOG, query="--no-store", keep=["order=7919 ", "--lossless"])
    assert short.hash and "order=7919 " in short.text
    assert "is not a hash" in RetrievalTool().run({"hash": "--help"})
    RetrievalTool().run({"hash": short.hash, "store": str(home / "other.db")})
    assert not (home / "other.db").exists()


def test_a_misspelt_option_is_an_error() -> None:
    with pytest.raises(TypeError, match="redcat"):
        headroom.compress(SECRET, redcat=True)  # type: ignore[call-arg]


@pytest.mark.parametrize("program", ["/no/such/program", "/bin/false", "/bin/echo"])
def test_a_failure_passes_the_text_unless_it_had_to_be_masked(
    program: str, home: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    assert "hunter2" not in headroom.compress(SECRET, redact=True).text
    monkeypatch.setenv("HEADROOM_BINARY", program)
    with pytest.warns(HeadroomWarning, match="passes unchanged"):
        assert headroom.compress(LOG)[:2] == (LOG, None)
    with pytest.warns(HeadroomWarning, match="passes unchanged"):
        assert headroom.shorten(request_with(LOG)) == request_with(LOG)
    with pytest.raises(HeadroomError, match="unmasked"):
        headroom.compress(SECRET, redact=True)
    (home / "headroom.toml").write_text("redact = true\n", encoding="utf-16")
    with pytest.raises(HeadroomError, match="unmasked"):
        headroom.shorten(request_with(SECRET))


def test_a_request_keeps_its_type_and_all_that_is_no_result() -> None:
    request: dict[str, Any] = request_with(LOG)
    request |= {"timeout": object(), "logit_bias": {50256: -100}}
    short = headroom.shorten(request)
    assert MARKER.match(short["messages"][0]["content"])
    assert short["timeout"] is request["timeout"] and short["logit_bias"] == {50256: -100}
    assert request["messages"] == request_with(LOG)["messages"]
    body = json.dumps(request_with(LOG))
    assert json.loads(headroom.shorten(body))["messages"] == short["messages"]
    assert headroom.shorten(body.encode()) == headroom.shorten(body).encode()


def test_an_sdks_own_objects_stay_its_own() -> None:
    call = AIMessage("", tool_calls=[{"id": "a", "name": "bash", "args": {"command": "./api"}}])
    same, result = headroom.shorten([call, ToolMessage(LOG, tool_call_id="a")])
    assert same is call and isinstance(result, ToolMessage) and MARKER.match(result.text)

    part = types.Part.from_function_response(name="bash", response={"output": LOG})
    [content] = headroom.shorten({"contents": [types.UserContent(part)]})["contents"]
    response = content.parts[0].function_response
    assert response and response.response and MARKER.match(response.response["output"])


def test_a_decorated_tool_is_shortened_but_not_its_reads_or_retrievals() -> None:
    printed = json.dumps(ORDERS, indent=2)

    @headroom.shortened
    def bash(command: str) -> str:
        """Runs a command."""
        return printed

    assert bash("curl shop/orders").startswith("[headroom: json")
    assert bash("cat orders.json") == bash(command="headroom retrieve 0123456789ab") == printed
    assert str(inspect.signature(bash)) == "(command: str) -> str"
    assert bash.__doc__ == "Runs a command."


def test_a_decorated_tools_data_becomes_text_and_its_images_stay() -> None:
    image = {"type": "image", "base64": "QUJD" * 5000}

    @headroom.shortened(lossless=True)
    async def orders() -> list[dict[str, object]]:
        return ORDERS

    @headroom.shortened
    def screenshot() -> list[dict[str, str]]:
        return [{"type": "text", "text": LOG}, image]

    assert asyncio.run(orders()).startswith("[headroom: json, nothing omitted")
    assert str(inspect.signature(orders)) == "()"
    text, same = screenshot()
    assert MARKER.match(text["text"]) and same is image
    with pytest.raises(HeadroomError, match="unmasked"):
        headroom.shortened(lambda: (SECRET, image), redact=True)()


def test_the_retrieval_tool_answers_mistakes_too(home: Path) -> None:
    store = home / "own.db"
    tool, hash = RetrievalTool(store=store), headroom.compress(LOG, store=store).hash
    assert FATAL in tool.run(json.dumps({"hash": hash, "grep": "FATAL", "sql": "", "context": 0}))
    assert tool.function(hash, lines="1") == LOG.splitlines(keepends=True)[0]
    assert "no line" in tool.run({"hash": hash, "grep": "absent"})
    assert "not a JSON object" in tool.run("{")
    assert list(inspect.signature(tool.function).parameters) == list(tool.parameters["properties"])


def test_the_command_is_the_binary_itself() -> None:
    assert Path(headroom.binary()).read_bytes()[:2] != b"#!"
    assert subprocess.check_output([headroom.binary(), "--version"]).startswith(b"headroom ")
