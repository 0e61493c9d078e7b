"""A prefork Celery worker that lives no longer than the process which started it.

Run as `python -m kueueui.serving.worker LIFELINE QUEUES SLOTS`, in a process group of its own. LIFELINE is a socket:
each slot writes a byte to it when it is warm, and the whole group ends when the other end closes.
"""

import os
import signal
import sys
import threading
import traceback
import warnings
from contextlib import suppress

from celery import signals
from celery.exceptions import SecurityWarning

from kueueui.celery import app


def end_with(lifeline: int) -> None:
    def watch() -> None:
        with suppress(OSError):
            os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, name="lifeline", daemon=True).start()


def main(lifeline: int, queues: str, slots: str) -> None:
    def warm_up(**_: object) -> None:
        from dispatch.runs import load_engine  # Celery has set Django up by now

        end_with(lifeline)  # in each slot too, in case the parent is killed together with its supervisor
        try:
            load_engine()
        except Exception:  # Celery would only log it, and leave a slot that can do nothing
            traceback.print_exc()
            os.killpg(0, signal.SIGKILL)
        os.write(lifeline, b".")

    end_with(lifeline)
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    warnings.simplefilter("ignore", SecurityWarning)  # about pickled messages under root; ours are JSON
    signals.setup_logging.connect(lambda **_: None, weak=False)  # keep Django's
    signals.worker_process_init.connect(warm_up, weak=False)
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--pool=prefork", f"--queues={queues}", f"--concurrency={slots}", *alone])


if __name__ == "__main__":
    main(int(sys.argv[1]), *sys.argv[2:])
