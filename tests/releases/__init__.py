"""A database from each release, which every later release must open. Once released, one is never made again."""

from pathlib import Path

FOLDER = Path(__file__).parent
TOKEN = "opens-only-these-databases"
