"""Kombu's filesystem transport, changed so that no message is seen half-written or leaves the data folder."""

import os
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.folder = Path(self.data_folder_in)
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(exist_ok=True)

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        draft = self.folder / f"{time.time_ns()}_{uuid.uuid4().hex}.draft"
        try:
            draft.write_text(dumps(payload))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for name in sorted(name for name in os.listdir(self.folder) if name.endswith(f".{queue}.msg")):
            try:
                text = (self.folder / name).read_text()
                (self.folder / name).unlink()  # of two workers that read it, only one can remove it
                return loads(text)
            except FileNotFoundError, ValueError:  # taken, or emptied by a power cut
                continue
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel

    def drain_events(self, connection: Any, timeout: float | None = None, **kwargs: Any) -> None:
        # A prefork worker acknowledges a finished task, and so frees its slot, only between two of these calls.
        super().drain_events(connection, timeout=self.polling_interval)
