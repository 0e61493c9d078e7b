"""Uploading a dump to a KueueUI server."""

import json
import secrets
from datetime import UTC, datetime
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import urljoin, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from queues.manifests.dump import Dump
from queues.manifests.errors import InputError
from queues.manifests.saving import as_zip

_PATIENCE_SECONDS = 300


class _StayPut(HTTPRedirectHandler):
    """A redirect would take the token to another address, and lose the upload."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def check_address(server: str) -> None:
    if urlsplit(server).scheme not in ("http", "https") or "@" in urlsplit(server).netloc:
        raise InputError(
            "must be an address such as https://kueueui.example.com, without a password", source="--server"
        )


def push(dump: Dump, server: str, token: str, name: str) -> str:
    """The address of the new snapshot's page."""
    boundary = secrets.token_hex(16)
    parts = {'name="name"': name.encode(), 'name="files"; filename="dump.zip"': as_zip(dump, json=True)}
    if dump.taken_at:
        parts['name="taken_at"'] = datetime.fromtimestamp(dump.taken_at, UTC).isoformat().encode()
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {field}\r\n\r\n".encode() + content + b"\r\n"
        for field, content in parts.items()
    )
    headers = {"Authorization": f"Bearer {token}", "Content-Type": f"multipart/form-data; boundary={boundary}"}
    request = Request(f"{server.rstrip('/')}/api/snapshots/", body + f"--{boundary}--\r\n".encode(), headers)
    try:
        with build_opener(_StayPut).open(request, timeout=_PATIENCE_SECONDS) as response:
            return urljoin(server, str(json.load(response)["url"]))
    except HTTPError as refusal:
        with refusal:
            detail = refusal.headers.get("Location") or refusal.read(300).decode(errors="replace")
        raise InputError(f"answered {refusal.code} {refusal.reason}: {detail}", source=server) from None
    except (OSError, HTTPException) as error:
        raise InputError(f"cannot be reached: {getattr(error, 'reason', error)}", source=server) from None
    except ValueError, KeyError, TypeError:
        raise InputError("did not answer as a KueueUI server does", source=server) from None
