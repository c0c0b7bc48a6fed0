"""Keeps a test off the network. It needs Linux, `unshare` and `ip`."""

import os
import socket
import subprocess
import sys


def isolate() -> None:
    """Starts this script again in a network namespace of its own, with only PATH inherited."""
    if "AGENTS_TEST_ISOLATED" not in os.environ:
        argv = ["unshare", "--map-root-user", "--net", sys.executable, *sys.argv]
        os.execvpe("unshare", argv, {"PATH": os.environ["PATH"], "AGENTS_TEST_ISOLATED": "1"})
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the network is not isolated"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
