"""Bulk data in the database: named, compressed, and marked with the format it was written in."""

import zlib
from typing import Any, Self

from django.db import models

ZLIB = 1
AS_GIVEN = 2  # for Parquet, which is compressed already


class UnknownFormatError(Exception):
    def __init__(self, version: int) -> None:
        super().__init__(f"This was stored by a newer release of KueueUI (format {version}). Upgrade to open it.")


class Blob(models.Model):
    name = models.CharField(max_length=200)
    version = models.PositiveSmallIntegerField()
    data = models.BinaryField()

    class Meta:
        abstract = True

    @classmethod
    def holding(cls, content: bytes, *, compress: bool = True, **fields: Any) -> Self:
        if compress:
            return cls(version=ZLIB, data=zlib.compress(content, 1), **fields)
        return cls(version=AS_GIVEN, data=content, **fields)

    def content(self) -> bytes:
        if self.version == ZLIB:
            return zlib.decompress(self.data)
        if self.version == AS_GIVEN:
            return bytes(self.data)
        raise UnknownFormatError(self.version)
