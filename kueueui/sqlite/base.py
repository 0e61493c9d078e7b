from pathlib import Path
from typing import Any

from django.db.backends.sqlite3 import base

from kueueui.storage.datadir import private_folder


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        path = Path(conn_params["database"])
        # Never open an existing file: closing it would drop the locks that SQLite holds on it in this process.
        if not self.is_in_memory_db() and not path.exists():
            private_folder(path.parent)
            path.touch(mode=0o600)
        return super().get_new_connection(conn_params)
