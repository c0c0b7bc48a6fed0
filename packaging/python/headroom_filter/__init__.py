"""Shortens tool output for a language model: the fewest tokens that still hold the answer.

    short = compress(log, query="why did ORD-42 fail")
    short.text                              # for the model
    retrieve(short.hash, grep="ORD-42")     # any part of the original

Each call runs the `headroom` binary that was installed with this package.
"""

from ._binary import HeadroomError, HeadroomWarning, binary
from ._clients import wrap
from ._options import CompressOptions, RequestOptions, RetrieveOptions, StoreOptions
from ._requests import ashorten, shorten
from ._results import shortened
from ._retrieval_tool import RetrievalTool
from ._text import Compressed, acompress, aretrieve, compress, retrieve

__all__ = [
    "CompressOptions",
    "Compressed",
    "HeadroomError",
    "HeadroomWarning",
    "RequestOptions",
    "RetrievalTool",
    "RetrieveOptions",
    "StoreOptions",
    "acompress",
    "aretrieve",
    "ashorten",
    "binary",
    "compress",
    "retrieve",
    "shorten",
    "shortened",
    "wrap",
]
