"""The product's settings, with a meter around every request."""

from kueueui.settings import *  # noqa: F403
from kueueui.settings import MIDDLEWARE

MIDDLEWARE = ["benchmarks.meter.meter", *MIDDLEWARE]
ROOT_URLCONF = "benchmarks.meter"
