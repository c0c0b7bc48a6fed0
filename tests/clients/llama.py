"""Runs the OpenAI SDK through the proxy to llama.cpp's server, with a real model.

The model needs a chat template that shows it tools' results; SmolLM2-135M-Instruct is enough.
"""

import argparse
import socket
import subprocess
import tempfile
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

from openai import BadRequestError, OpenAI
from openai.types.chat import ChatCompletionMessageParam

from isolation import isolate
from launch import KEY
from proxy import LOG, proxy_to

# The whole log does not fit in this many tokens.
CONTEXT = 2048
MESSAGES: list[ChatCompletionMessageParam] = [
    {"role": "user", "content": "What went wrong?"},
    {
        "role": "assistant",
        "tool_calls": [
            {"id": "a", "type": "function", "function": {"name": "bash", "arguments": "{}"}}
        ],
    },
    {"role": "tool", "tool_call_id": "a", "content": LOG},
]


def input_tokens(url: str, streams: bool) -> int:
    """Asks for a few words, and gives the server's count of the request."""
    api = OpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0).chat.completions
    if streams:
        chunks = api.create(
            model="m",
            messages=MESSAGES,
            max_tokens=8,
            stream=True,
            stream_options={"include_usage": True},
        )
        usage = list(chunks)[-1].usage
    else:
        usage = api.create(model="m", messages=MESSAGES, max_tokens=8).usage
    assert usage and usage.completion_tokens
    return usage.prompt_tokens


def check(headroom: Path, url: str) -> None:
    try:
        input_tokens(url, streams=False)
    except BadRequestError as error:
        assert "context" in error.message, error
    else:
        raise AssertionError("the whole log fits")
    with proxy_to(headroom, url) as proxy:
        counts = [input_tokens(proxy.url, streams) for streams in (False, True)]
    assert proxy.savings["provider_input_tokens"] == sum(counts), proxy.savings
    assert proxy.savings["provider_cached_tokens"] > 0, "the second request had other bytes"
    print("ok llama.cpp", counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headroom", type=Path, help="the binary")
    parser.add_argument("server", type=Path, help="llama-server")
    parser.add_argument("model", type=Path, help="a GGUF file")
    args = parser.parse_args()
    isolate()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    argv = [args.server, "-m", args.model, "-c", str(CONTEXT), "--port", str(port), "--log-disable"]
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(argv, env={"HOME": home}) as server,
    ):
        try:
            while server.poll() is None:
                with suppress(OSError), urllib.request.urlopen(f"{url}/health"):
                    break
                time.sleep(0.2)
            check(args.headroom.absolute(), url)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
