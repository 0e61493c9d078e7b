"""Settings, all from the environment (docs/settings.md). Importing them creates nothing and loads no heavy library."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs
from django.utils.csp import CSP
from django.utils.functional import SimpleLazyObject

from kueueui.storage.datadir import stored_secret_key
from queues.manifests.limits import MAX_FILES

env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates and static files inside the package; a checkout has them at the top.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = Path(os.environ.get("KUEUEUI_DATA_DIR") or platformdirs.user_data_dir("kueueui")).expanduser().absolute()

DEBUG = False
GIVEN_SECRET_KEY = os.environ.get("KUEUEUI_SECRET_KEY", "")
SECRET_KEY = GIVEN_SECRET_KEY or SimpleLazyObject(lambda: stored_secret_key(DATA_DIR))
ROOT_URLCONF = "kueueui.urls"
TIME_ZONE = "UTC"
USE_I18N = False

# DRF is left out on purpose: JSON needs none of its templates, and every command would pay for importing it.
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "django_ace",
    "drf_spectacular_sidecar",
    "queues",
    "dispatch",
    "kueueui",
]

MIDDLEWARE = [
    "kueueui.middleware.health",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "kueueui.middleware.refuse_nul",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "kueueui.middleware.StorageTrouble",
    # Before the CSRF check, which would parse a stranger's upload.
    "kueueui.access.gate.Gate",
    "kueueui.access.audit.LogDownloads",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

# Storage

DATABASES: dict[str, dict[str, Any]]
if os.environ.get("DATABASE_URL"):
    DATABASES = {"default": env.db_url("DATABASE_URL")}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "kueueui.sqlite3"}}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["ENGINE"] = "kueueui.sqlite"
    DATABASES["default"]["OPTIONS"] = {
        # A writer takes its lock at BEGIN and waits its turn there, instead of failing half-way.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA journal_size_limit=67108864; PRAGMA secure_delete=ON",
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)

KEEP_COMPARISONS_DAYS = env.int("KUEUEUI_KEEP_COMPARISONS_DAYS", 90)
KEEP_SNAPSHOTS_DAYS = env.int("KUEUEUI_KEEP_SNAPSHOTS_DAYS", 0)
KEEP_AUDIT_DAYS = env.int("KUEUEUI_KEEP_AUDIT_DAYS", 365)

# Background work

REDIS_URL = os.environ.get("REDIS_URL", "")
WORKER_SLOTS = env.int("KUEUEUI_WORKER_SLOTS", min(os.cpu_count() or 1, 4))
JOB_LEASE_SECONDS = env.float("KUEUEUI_LEASE_SECONDS", 30)
JOB_TIME_LIMIT_SECONDS = env.int("KUEUEUI_TIME_LIMIT_SECONDS", 1800)
JOB_MEMORY_LIMIT_MIB = env.int("KUEUEUI_MEMORY_LIMIT_MIB", 8192)

# Access

PUBLIC_URL = os.environ.get("KUEUEUI_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("KUEUEUI_ALLOWED_HOSTS", default=[])]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_HSTS_SECONDS = 365 * 86400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Plotly and the editor write inline styles; nothing runs inline scripts.
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "style-src": [CSP.SELF, CSP.UNSAFE_INLINE],
    "img-src": [CSP.SELF, "data:", "blob:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

TRUSTED_PROXIES = env.list("KUEUEUI_TRUSTED_PROXIES", default=[])
PROXY_USER_HEADER = os.environ.get("KUEUEUI_PROXY_USER_HEADER", "")
PROXY_GROUPS_HEADER = os.environ.get("KUEUEUI_PROXY_GROUPS_HEADER", "")
PROXY_OPERATORS = env.list("KUEUEUI_PROXY_OPERATORS", default=[])
PROXY_OPERATOR_GROUPS = env.list("KUEUEUI_PROXY_OPERATOR_GROUPS", default=[])

AUTH_USER_MODEL = "kueueui.Account"
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# Cookies are shared by every port of a host, so Django's usual names would clash with other local tools.
SESSION_COOKIE_NAME = "kueueui_session"
CSRF_COOKIE_NAME = "kueueui_csrf"
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "kueueui.pages.errors.stale_form"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = MAX_FILES
DATA_UPLOAD_MAX_NUMBER_FIELDS = MAX_FILES + 100  # a path for each file
FILE_UPLOAD_HANDLERS = ["kueueui.uploading.SpoolingHandler"]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "kueueui.api.access.BearerToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "kueueui.api.errors.handle",
    "PAGE_SIZE": 100,
    "URL_FORMAT_OVERRIDE": None,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "KueueUI",
    "DESCRIPTION": "Import snapshots of Kueue, MultiKueue and Karmada, and compare changes to them.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": REST_FRAMEWORK["DEFAULT_PERMISSION_CLASSES"],
    "COMPONENT_SPLIT_REQUEST": True,
}

# Static files are served from where they lie, so there is nothing to collect or build.

STATIC_URL = "/static/"
STATICFILES_DIRS: list[Path | tuple[str, Path]] = [ASSETS_DIR / "static"]
if (_plotly := find_spec("plotly")) and _plotly.origin:
    STATICFILES_DIRS.append(("plotly", Path(_plotly.origin).parent / "package_data"))
STORAGES = {"staticfiles": {"BACKEND": "kueueui.assets.VersionedStorage"}}
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 30 * 86400

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": os.environ.get("KUEUEUI_LOG_LEVEL", "WARNING").upper()},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "kueueui.audit": {"level": "INFO"},
    },
}
