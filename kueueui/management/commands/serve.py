import ctypes
import gc
import socket
import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.core.wsgi import get_wsgi_application
from waitress.server import BaseWSGIServer, create_server

from dispatch.runs import load_engine
from kueueui.access import credentials
from kueueui.management.base import DatabaseCommand
from kueueui.serving.intake import Channel
from kueueui.serving.supervisor import Supervisor
from queues.manifests import limits

EVERY_ADDRESS = ("0.0.0.0", "::")
FORM_OVERHEAD_BYTES = 16 * 2**20
M_ARENA_MAX = -8  # from glibc's malloc.h


class Command(DatabaseCommand):
    help = "Run the web server and its workers until stopped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="0 takes any free port (default: %(default)s)")
        parser.add_argument("--no-worker", action="store_true", help="leave the work to `kueueui worker` elsewhere")
        parser.add_argument("--no-link", action="store_true", help="keep the owner's sign-in link out of the log")

    def handle(self, *, host: str, port: int, no_worker: bool, no_link: bool, **_: Any) -> None:
        share_one_heap()
        listener = listen(host, port)
        shown_host = "localhost" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        url = settings.PUBLIC_URL or f"http://{shown_host}:{listener.getsockname()[1]}"
        if not settings.PUBLIC_URL:
            # Without a stated name, an open server is reached by names that it cannot know.
            settings.ALLOWED_HOSTS.append("*" if host in EVERY_ADDRESS else shown_host)

        with Supervisor(0 if no_worker else settings.WORKER_SLOTS) as supervisor:
            server = create_server(
                get_wsgi_application(),
                sockets=[listener],
                threads=16,
                connection_limit=500,
                asyncore_use_poll=True,
                recv_bytes=2**18,
                max_request_body_size=limits.MAX_UPLOAD_BYTES + FORM_OVERHEAD_BYTES,
                url_scheme=url.partition(":")[0],
                clear_untrusted_proxy_headers=False,  # kueueui.access.proxy judges them
                ident="KueueUI",
            )
            assert isinstance(server, BaseWSGIServer), "one socket makes one server"
            server.channel_class = Channel
            link = None if no_link else credentials.issue_link(credentials.owner(), url)
            self.check()  # also loads every view, so that the first request does not
            load_engine()
            gc.freeze()  # or a full collection walks through all that code, in the middle of some request
            supervisor.wait_until_warm()
            threading.Thread(target=server.run, name="web", daemon=True).start()
            self.stdout.write("KueueUI is running. Ctrl-C stops it.")
            if link:
                minutes = credentials.LINK_LIFE.seconds // 60
                self.stdout.write(f"Sign in with this link, which works once, within {minutes} minutes:\n\n{link}\n\n")
            self.stdout.flush()
            supervisor.run_until_stopped()


def share_one_heap() -> None:
    """glibc would give each web thread a heap of its own, and keep in each the room of its largest answer."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_ARENA_MAX, 1)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}, port {port}: {error}. Try another --port or --host.") from error
