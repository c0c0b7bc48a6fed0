"""Runs the official OpenAI, Anthropic and Google SDKs through the proxy, against a scripted model.

Each sends a long log as a tool's result, streamed and not, with a dummy key.
"""

import argparse
import ssl
import subprocess
import tempfile
import threading
from pathlib import Path

from anthropic import Anthropic, APIStatusError
from anthropic.types import MessageParam, ToolParam
from google import genai
from google.genai import types
from openai import OpenAI
from openai.types.chat import ChatCompletionMessageParam, ChatCompletionToolParam
from openai.types.responses import FunctionToolParam, ResponseInputParam

from isolation import isolate
from launch import KEY
from model import CACHED, INPUT, MARKER, OUTPUT, Model
from proxy import FATAL, LOG, proxy_to

ARGUMENTS = '{"command": "./service"}'


def openai_chat(url: str, streams: bool) -> str:
    api = OpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0).chat.completions
    tools: list[ChatCompletionToolParam] = [{"type": "function", "function": {"name": "bash"}}]
    messages: list[ChatCompletionMessageParam] = [
        {"role": "user", "content": "Go"},
        {
            "role": "assistant",
            "tool_calls": [
                {
                    "id": "a",
                    "type": "function",
                    "function": {"name": "bash", "arguments": ARGUMENTS},
                }
            ],
        },
        {"role": "tool", "tool_call_id": "a", "content": LOG},
    ]
    if not streams:
        return (
            api.create(model="m", messages=messages, tools=tools).choices[0].message.content or ""
        )
    chunks = api.create(
        model="m",
        messages=messages,
        tools=tools,
        stream=True,
        stream_options={"include_usage": True},
    )
    return "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)


def openai_responses(url: str, streams: bool) -> str:
    api = OpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0).responses
    tool: FunctionToolParam = {
        "type": "function",
        "name": "bash",
        "parameters": {},
        "strict": False,
    }
    items: ResponseInputParam = [
        {"type": "function_call", "call_id": "a", "name": "bash", "arguments": ARGUMENTS},
        {"type": "function_call_output", "call_id": "a", "output": LOG},
    ]
    if not streams:
        return api.create(model="m", input=items, tools=[tool]).output_text
    events = api.create(model="m", input=items, tools=[tool], stream=True)
    return "".join(x.response.output_text for x in events if x.type == "response.completed")


def anthropic(url: str, streams: bool) -> str:
    api = Anthropic(base_url=url, api_key=KEY, max_retries=0).messages
    tool: ToolParam = {"name": "bash", "input_schema": {"type": "object"}}
    messages: list[MessageParam] = [
        {"role": "user", "content": "Go"},
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "a", "name": "bash", "input": {}}],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": LOG}]},
    ]
    if not streams:
        reply = api.create(model="m", max_tokens=9, messages=messages, tools=[tool])
        return "".join(block.text for block in reply.content if block.type == "text")
    with api.stream(model="m", max_tokens=9, messages=messages, tools=[tool]) as stream:
        return stream.get_final_text()


def google(url: str, streams: bool) -> str:
    client = genai.Client(api_key=KEY, http_options=types.HttpOptions(base_url=url))
    tool = types.Tool(function_declarations=[types.FunctionDeclaration(name="bash")])
    config = types.GenerateContentConfig(tools=[tool])
    contents: list[types.ContentUnionDict] = [
        types.ModelContent(types.Part.from_function_call(name="bash", args={})),
        types.UserContent(types.Part.from_function_response(name="bash", response={"output": LOG})),
    ]
    if not streams:
        return (
            client.models.generate_content(model="m", contents=contents, config=config).text or ""
        )
    chunks = client.models.generate_content_stream(model="m", contents=contents, config=config)
    return "".join(chunk.text or "" for chunk in chunks)


def check_tls(headroom: Path) -> None:
    """An upstream's certificate must be one that the system trusts."""
    with tempfile.TemporaryDirectory() as folder, Model([]) as model:
        key, certificate = f"{folder}/key.pem", f"{folder}/certificate.pem"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=scripted"
        request += " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
        argv = [*request.split(), "-keyout", key, "-out", certificate]
        subprocess.run(argv, check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        model.socket = context.wrap_socket(model.socket, server_side=True)
        threading.Thread(target=model.serve_forever, daemon=True).start()
        upstream = model.url.replace("http", "https")
        with proxy_to(headroom, upstream, SSL_CERT_FILE=certificate) as proxy:
            assert anthropic(proxy.url, streams=True) == "Done."
        with proxy_to(headroom, upstream) as proxy:
            try:
                anthropic(proxy.url, streams=True)
            except APIStatusError as error:
                assert error.status_code == 502 and "certificate" in error.message, error
            else:
                raise AssertionError("an unknown certificate was trusted")
        model.shutdown()
    print("ok tls")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headroom", type=Path, help="the binary")
    headroom = parser.parse_args().headroom.absolute()
    isolate()
    for sdk in openai_chat, openai_responses, anthropic, google:
        for streams in False, True:
            with Model([]) as model:
                threading.Thread(target=model.serve_forever, daemon=True).start()
                with proxy_to(headroom, model.url) as proxy:
                    assert sdk(proxy.url, streams) == "Done."
                model.shutdown()
            [result] = model.results
            assert MARKER.search(result) and FATAL in result and len(result) < len(LOG) / 10, result
            usage = [proxy.savings[f"provider_{x}_tokens"] for x in ("input", "cached", "output")]
            assert usage == [INPUT, CACHED, OUTPUT], proxy.savings
            print("ok", sdk.__name__, "streamed" if streams else "whole", flush=True)
    check_tls(headroom)


if __name__ == "__main__":
    main()
