"""Raw uploads on their way to a worker. They may hold secrets, so they reach the database only encrypted."""

import os
import zlib
from collections.abc import Iterable, Iterator
from itertools import count, groupby
from typing import IO

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.db.models import Sum
from django.db.models.functions import Length
from django.utils.crypto import salted_hmac

from queues.blobs import UnknownFormatError
from queues.manifests.errors import InputError
from queues.models import Snapshot, UploadPart

FORMAT = 1
PART_BYTES = 2**20
NONCE_BYTES = 12


class Piece(msgspec.Struct, array_like=True):
    file: int  # two files may have the same path
    path: str
    content: bytes


def seal(files: Iterable[tuple[str, IO[bytes]]]) -> list[UploadPart]:
    """Unsaved rows, made before the transaction that saves them so that it stays short."""
    key, positions = cipher(), count()
    parts = []
    for number, (path, file) in enumerate(files):
        while True:
            content = file.read(PART_BYTES)
            plain = zlib.compress(msgspec.msgpack.encode(Piece(number, path, content)), 1)
            nonce = os.urandom(NONCE_BYTES)
            data = nonce + key.encrypt(nonce, plain, None)
            parts.append(UploadPart(position=next(positions), version=FORMAT, data=data))
            if len(content) < PART_BYTES:
                break
    return parts


def unseal(snapshot: Snapshot) -> Iterator[tuple[str, bytes]]:
    key = cipher()
    pieces = (open_part(key, part) for part in snapshot.upload_parts.order_by("position"))
    for (_, path), group in groupby(pieces, lambda piece: (piece.file, piece.path)):
        yield path, b"".join(piece.content for piece in group)


def packed_size(snapshot: Snapshot) -> int | None:
    """Compressed, and so much the same for a dump and for an archive of it. None where nothing was uploaded."""
    size: int | None = snapshot.upload_parts.aggregate(size=Sum(Length("data")))["size"]
    return size


def open_part(key: AESGCM, part: UploadPart) -> Piece:
    if part.version != FORMAT:
        raise UnknownFormatError(part.version)
    data = bytes(part.data)
    try:
        plain = key.decrypt(data[:NONCE_BYTES], data[NONCE_BYTES:], None)
    except InvalidTag:
        raise InputError(
            "The worker cannot decrypt the upload. Give the server and every worker the same KUEUEUI_SECRET_KEY, "
            "then upload again."
        ) from None
    return msgspec.msgpack.decode(zlib.decompress(plain), type=Piece)


def cipher() -> AESGCM:
    return AESGCM(salted_hmac("queues.uploads", "key", algorithm="sha256").digest())
