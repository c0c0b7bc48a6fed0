"""A scripted model behind the Anthropic, OpenAI and Gemini APIs, streamed or not.

It asks for each of its shell commands in turn, and keeps the results that come back. `HASH` in
a command stands for the hash in the first marker that it has seen. In place of a command there
may be the arguments for `headroom_retrieve`.

Run as a program, it takes its commands as JSON, prints its URL, and gives the results to a GET.
"""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
# A tool's name, and its arguments or a script.
Call = tuple[str, Json | str]

MARKER = re.compile(r"\[headroom: .*headroom retrieve ([0-9a-f]{12,})")
SHELL_TOOLS = ("Bash", "bash", "exec_command", "run_shell_command", "exec")
# How a model of Codex's runs a command from JavaScript, which is its `exec` tool.
SCRIPT = """const r = await tools.exec_command({cmd: COMMAND});
text(`Exit code: ${r.exit_code}`);
text(r.output);"""
# What every reply says that it has used. The cached tokens are a part of the input.
INPUT, CACHED, OUTPUT = 1000, 800, 50


@dataclass
class Reply:
    whole: Json
    events: list[Json]


def objects(value: object) -> Iterator[Json]:
    """Every object in a JSON value, outermost first."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects(item)


def results(body: Json) -> list[str]:
    """The text of each tool result in a request."""
    found = []
    for item in objects([body.get(key) for key in ("messages", "input", "contents")]):
        if item.get("type") == "tool_result" or item.get("role") == "tool":
            found.append(item["content"])
        elif item.get("type") in ("function_call_output", "custom_tool_call_output"):
            found.append(item["output"])
        elif answer := item.get("functionResponse", item.get("function_response")):
            response = answer["response"]
            found.append("".join(f"{key}: {text}" for key, text in response.items()))
    return [x if isinstance(x, str) else "\n".join(part["text"] for part in x) for x in found]


def anthropic(call: Call | None, call_id: str) -> Reply:
    usage = {"input_tokens": INPUT - CACHED, "cache_read_input_tokens": CACHED, "output_tokens": 1}
    message = {"type": "message", "id": call_id, "role": "assistant", "model": "m"}
    block: Json = {"type": "text", "text": "Done."}
    empty = block | {"text": ""}
    delta = {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call[0], "input": call[1]}
        empty = block | {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return Reply(
        {**message, **stop, "content": [block], "usage": usage | {"output_tokens": OUTPUT}},
        [
            {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": empty},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT}},
            {"type": "message_stop"},
        ],
    )


def responses(call: Call | None, call_id: str) -> Reply:
    text = [{"type": "output_text", "text": "Done."}]
    item: Json = {"type": "message", "role": "assistant", "content": text}
    if call and isinstance(call[1], str):
        item = {"type": "custom_tool_call", "call_id": call_id, "name": call[0], "input": call[1]}
    elif call:
        item = {"type": "function_call", "call_id": call_id, "name": call[0]}
        item["arguments"] = json.dumps(call[1])
    usage: Json = {"input_tokens": INPUT, "output_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT}
    usage["input_tokens_details"] = {"cached_tokens": CACHED}
    whole = {"id": call_id, "output": [item], "usage": usage}
    return Reply(
        whole,
        [
            {"type": "response.created", "response": {"id": call_id}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": whole},
        ],
    )


def chat(call: Call | None, call_id: str) -> Reply:
    message: Json = {"role": "assistant", "content": None if call else "Done."}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        message["tool_calls"] = [
            {"index": 0, "id": call_id, "type": "function", "function": function}
        ]
    usage: Json = {"prompt_tokens": INPUT, "completion_tokens": OUTPUT}
    usage["prompt_tokens_details"] = {"cached_tokens": CACHED}
    chunk = {"id": call_id, "object": "chat.completion.chunk", "created": 0, "model": "m"}
    last = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    return Reply(
        {"id": call_id, "choices": [{**last, "message": message}], "usage": usage},
        [
            chunk | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
            chunk | {"choices": [{**last, "delta": {}}], "usage": usage},
        ],
    )


def gemini(call: Call | None, _call_id: str) -> Reply:
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Done."}
    usage = {"promptTokenCount": INPUT, "cachedContentTokenCount": CACHED}
    whole = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": usage | {"candidatesTokenCount": OUTPUT},
    }
    return Reply(whole, [whole])


APIS = {
    "/messages": anthropic,
    "/responses": responses,
    "/completions": chat,
    ":generateContent": gemini,
    ":streamGenerateContent": gemini,
}


class Model(ThreadingHTTPServer):
    def __init__(self, commands: Sequence[str | Json]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.commands = commands
        self.results: list[str] = []
        # The results in each request so far.
        self.requests: list[list[str]] = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def next_call(self, body: Json) -> Call | None:
        """The next command, unless this is a side request, such as one for a title."""
        added = [x for x in objects(body.get("input")) if x.get("type") == "additional_tools"]
        names = [tool.get("name") for tool in objects([body.get("tools"), added])]
        shell = next((name for name in SHELL_TOOLS if name in names), None)
        if shell is None:
            return None
        self.results = results(body)
        self.requests.append(self.results)
        if len(self.results) >= len(self.commands):
            return None
        command = self.commands[len(self.results)]
        marker = MARKER.search("\n".join(self.results))
        if not isinstance(command, str):
            return "headroom_retrieve", {"hash": marker and marker[1], **command}
        if marker:
            command = command.replace("HASH", marker[1])
        if shell == "exec":
            return shell, SCRIPT.replace("COMMAND", json.dumps(command))
        if shell == "exec_command":
            return shell, {"cmd": command}
        return shell, {"command": command, "description": "Run it"}


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.results).encode())

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        api = next((api for ending, api in APIS.items() if path.endswith(ending)), None)
        if api is None:
            self.send_error(404)
            return
        reply = api(self.server.next_call(body), f"call_{len(self.server.results)}")
        if body.get("generationConfig", {}).get("responseMimeType") == "application/json":
            # Gemini CLI asks so which model to use, and waits and asks again until it gets JSON.
            reply.whole["candidates"][0]["content"]["parts"] = [{"text": "{}"}]
        is_streamed = body.get("stream") or ":stream" in path
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_streamed else "application/json")
        self.end_headers()
        if not is_streamed:
            self.wfile.write(json.dumps(reply.whole).encode())
            return
        for event in reply.events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if api is chat:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged."""


if __name__ == "__main__":
    with Model(json.loads(sys.argv[1])) as model:
        print(model.url, flush=True)
        model.serve_forever()
