from typing import Any

from celery import Celery
from django.conf import settings

QUICK, LONG = "quick", "long"


def broker() -> dict[str, Any]:
    if settings.REDIS_URL:
        return {
            "broker_url": settings.REDIS_URL,
            "broker_transport_options": {
                "global_keyprefix": "kueueui:",
                "visibility_timeout": settings.JOB_TIME_LIMIT_SECONDS + 600,
                # A request does not wait for Redis: the sweep sends what could not be sent.
                "max_retries": 0,
                "socket_connect_timeout": 2,
                "socket_timeout": 5,
            },
        }
    folder = str(settings.DATA_DIR / "broker")
    return {
        "broker_url": "filesystem://localhost",
        "broker_transport": "dispatch.work.broker:Transport",
        "broker_transport_options": {
            "data_folder_in": folder,
            "data_folder_out": folder,
            "control_folder": folder,
            "polling_interval": 0.03,
        },
    }


def configuration() -> dict[str, Any]:
    return broker() | {
        "broker_connection_max_retries": None,
        "broker_connection_retry_on_startup": True,
        "task_publish_retry": False,
        "task_default_queue": LONG,
        "task_queues": {name: {"exchange": name, "routing_key": name} for name in (QUICK, LONG)},
        "task_ignore_result": True,
        "task_soft_time_limit": settings.JOB_TIME_LIMIT_SECONDS,
        "task_time_limit": settings.JOB_TIME_LIMIT_SECONDS + 60,
        # Together these keep a busy worker from holding a message that an idle one could take.
        "task_acks_late": True,
        "worker_prefetch_multiplier": 1,
        "worker_max_memory_per_child": settings.JOB_MEMORY_LIMIT_MIB * 1024 // 2,
        "worker_proc_alive_timeout": 120,
        "worker_cancel_long_running_tasks_on_connection_loss": False,
        "worker_enable_remote_control": False,
    }


app = Celery("kueueui", include=["dispatch.tasks"])
app.add_defaults(configuration)
