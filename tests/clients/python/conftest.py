import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pytest

from model import Json, Model


@pytest.fixture(autouse=True)
def home(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """Each test has a store, a home and a working directory of its own."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def scripted() -> Iterator[Callable[[Sequence[str | Json]], Model]]:
    """Starts scripted models, and stops them after the test."""
    models: list[Model] = []

    def start(commands: Sequence[str | Json]) -> Model:
        models.append(Model(commands))
        threading.Thread(target=models[-1].serve_forever, args=[0.01], daemon=True).start()
        return models[-1]

    yield start
    for model in models:
        model.shutdown()
        model.server_close()
