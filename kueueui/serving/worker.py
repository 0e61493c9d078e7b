"""A prefork Celery worker with one slot, which lives no longer than the process that started it.

Run as `python -m kueueui.serving.worker LIFELINE QUEUES`, in a process group of its own. LIFELINE is a socket: the
slot writes a byte to it when it is warm, and the whole group ends when the other end closes.
"""

import os
import signal
import sys
import threading
import traceback
import warnings
from contextlib import suppress
from ctypes import c_bool
from multiprocessing.sharedctypes import RawValue

from celery import signals
from celery.exceptions import SecurityWarning

from dispatch.work.celery import LONG
from kueueui.celery import app
lazy from dispatch.runs import load_engine  # Celery sets Django up first

# Workers can fill every core. Pages then go first, and quick work before long.
NICENESS = 10


def end_group() -> None:
    os.killpg(0, signal.SIGKILL)


def end_with(lifeline: int) -> None:
    def watch() -> None:
        with suppress(OSError):
            os.read(lifeline, 1)
        end_group()

    threading.Thread(target=watch, name="lifeline", daemon=True).start()


def main(lifeline: int, queues: str) -> None:
    slot_in_use = RawValue(c_bool, False)

    def start_slot(**_: object) -> None:
        if slot_in_use.value:
            # The last slot was killed. If it was idle it died holding the pool's lock, and no task would ever arrive.
            end_group()
        slot_in_use.value = True
        end_with(lifeline)  # here too, in case the parent is killed together with its supervisor
        try:
            load_engine()
        except Exception:  # Celery would only log it, and leave a slot that can do nothing
            traceback.print_exc()
            end_group()
        os.write(lifeline, b".")

    def leave_slot(**_: object) -> None:
        slot_in_use.value = False

    end_with(lifeline)
    os.nice(NICENESS if LONG in queues else NICENESS // 2)
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    warnings.simplefilter("ignore", SecurityWarning)  # about pickled messages under root; ours are JSON
    signals.setup_logging.connect(lambda **_: None, weak=False)  # keep Django's
    signals.worker_process_init.connect(start_slot, weak=False)
    signals.worker_process_shutdown.connect(leave_slot, weak=False)
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--pool=prefork", "--concurrency=1", f"--queues={queues}", *alone])


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
