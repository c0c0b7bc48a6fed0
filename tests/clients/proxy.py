"""Runs `headroom proxy` in front of a server on loopback, with a temporary home."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

FATAL = "FATAL shard 7 lost its quorum"
LOG = "".join(
    f"2031-03-09T02:10:00Z {FATAL if n == 300 else f'INFO served order={n * 7919} status=200'}\n"
    for n in range(600)
)


@dataclass
class Proxy:
    url: str
    # What `headroom savings` says once the proxy has stopped.
    savings: dict[str, Any] = field(default_factory=dict)


@contextmanager
def proxy_to(headroom: Path, upstream: str, **variables: str) -> Iterator[Proxy]:
    with tempfile.TemporaryDirectory() as home:
        argv = [str(headroom), "proxy", "--port", "0", "--upstream", upstream]
        with subprocess.Popen(
            argv, env={"HOME": home, **variables}, stderr=subprocess.PIPE, text=True
        ) as child:
            assert child.stderr
            try:
                proxy = Proxy(re.findall(r"http://\S+", child.stderr.readline())[0])
                yield proxy
            finally:
                child.terminate()
            warnings = child.stderr.read()
            assert not warnings, warnings
        savings = subprocess.check_output([headroom, "savings", "--json"], env={"HOME": home})
        proxy.savings = json.loads(savings)
