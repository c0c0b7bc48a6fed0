"""Drives `headroom mcp` with the official Python client, in both handshake styles.

mcp_client.py HEADROOM
"""

import asyncio
import re
import sys
import tempfile
from typing import Literal

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

LOG = "".join(f"2031-03-09T02:00:00Z INFO served order={n}\n" for n in range(2000))
LOG += "2031-03-09T02:01:00Z FATAL disk full\n"


async def check(headroom: str, mode: Literal["auto", "legacy"], folder: str) -> None:
    env = {"HEADROOM_STORE": f"{folder}/store.db"}
    server = StdioServerParameters(command=headroom, args=["mcp"], env=env)
    async with Client(server, mode=mode) as client:

        async def call(tool: str, fails: bool = False, **arguments: object) -> str:
            result = await client.call_tool(f"headroom_{tool}", arguments)
            [content] = result.content
            assert isinstance(content, TextContent) and result.is_error == fails, result
            return content.text

        # The versions from this one on have no `initialize`.
        assert (client.protocol_version >= "2026-07-28") == (mode == "auto")
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert names == ["headroom_compress", "headroom_retrieve", "headroom_stats"], names

        short = await call("compress", content=LOG, budget=300)
        marker = re.match(r"\[headroom: .*headroom retrieve ([0-9a-f]{12,})", short)
        assert marker and "FATAL disk full" in short, short
        assert await call("retrieve", hash=marker[1]) == LOG
        assert (await call("retrieve", hash=marker[1], grep="FATAL")).startswith("2001:")
        assert "no line" in await call("retrieve", hash=marker[1], grep="absent")
        assert "0123456789ab" in await call("retrieve", fails=True, hash="0123456789ab")
        assert "budget" in await call("compress", fails=True, content=LOG, budget=1)
        assert "tokens_saved: " in await call("stats")
        print("ok", mode, client.protocol_version)


def main() -> None:
    for mode in ("auto", "legacy"):
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(check(sys.argv[1], mode, folder))


if __name__ == "__main__":
    main()
