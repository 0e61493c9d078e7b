"""Waitress stores a whole body before Django sees the request. A stranger's large one is thrown away as it arrives.

The request itself goes on, and gets the usual refusal: to hang up instead would show as a broken pipe.
"""

from typing import Any

from django.db import Error, connection
from django.http import HttpRequest
from django.http.cookie import parse_cookie
from waitress.adjustments import Adjustments
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from kueueui.access.gate import has_credentials

STRANGERS_BYTES = 2**16  # room for the sign-in form


class Drain(OverflowableBuffer):
    def append(self, s: bytes) -> None:
        pass


class Parser(HTTPRequestParser):
    def __init__(self, adj: Adjustments, address: str) -> None:
        super().__init__(adj)
        self.address = address

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None and (self.chunked or self.content_length > STRANGERS_BYTES) and self.is_stranger():
            self.body_rcv.buf = Drain(0)

    def is_stranger(self) -> bool:
        request = HttpRequest()
        request.META = {f"HTTP_{name}": value for name, value in self.headers.items()} | {"REMOTE_ADDR": self.address}
        request.COOKIES = parse_cookie(self.headers.get("COOKIE", ""))
        try:
            return not has_credentials(request)
        except Error:  # it may be back by the time the body has arrived
            return False
        finally:
            connection.close()


class Channel(HTTPChannel):
    def parser_class(self, adj: Adjustments) -> Any:  # type: ignore[override]
        return Parser(adj, self.addr[0])
