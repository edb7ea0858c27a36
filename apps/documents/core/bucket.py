"""An S3 bucket, seen as files that are written once. boto3 is slow to import, so import this only where one is set."""

import errno
import io
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, BinaryIO

from boto3.s3.transfer import TransferConfig
from boto3.session import Session
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError
from urllib3.exceptions import HTTPError

from apps.matters.errors import Unavailable

logger = logging.getLogger(__name__)

AWAY = "The storage that holds the original files is not answering at the moment. Nothing is lost."
REFUSED = "The storage that holds the original files refuses this site ({}). Nothing is lost. Tell your admin."
BLOCK = 1 << 20
PART_BYTES = 16 << 20

CONFIG = Config(
    connect_timeout=3,
    read_timeout=30,
    retries={"mode": "standard", "total_max_attempts": 2},
    signature_version="s3v4",
    # Many servers lack the newer checksums. A signed payload has the server check each upload all the same.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
    s3={"payload_signing_enabled": True},
)


class Bucket:
    """A missing key raises FileNotFoundError, and any other failure Unavailable. Without keys, boto3 finds its own."""

    def __init__(self, *, url: str, endpoint: str, region: str, key_id: str, secret: str) -> None:
        self.url = url.rstrip("/")
        self.name, _, prefix = self.url.removeprefix("s3://").partition("/")
        self._prefix = f"{prefix}/" if prefix else ""
        with _explained():
            session = Session(key_id or None, secret or None, region_name=region or None)
            self.client = session.client("s3", endpoint_url=endpoint or None, config=CONFIG)

    def put(self, key: str, source: IO[bytes]) -> None:
        """On return the object is durable. Until then nobody sees any of it."""
        parts = TransferConfig(multipart_threshold=PART_BYTES, multipart_chunksize=PART_BYTES, use_threads=False)
        with _explained():
            self.client.upload_fileobj(source, self.name, self._prefix + key, Config=parts)

    def read(self, key: str, offset: int, size: int) -> bytes:
        """In one request. As from a file, fewer bytes come if the object ends sooner."""
        if not size:
            return b""
        with _explained():
            try:
                return self.get(key, Range=f"bytes={offset}-{offset + size - 1}")["Body"].read()
            except ClientError as error:
                if error.response["Error"]["Code"] != "InvalidRange":
                    raise
                return b""

    def open(self, key: str) -> BinaryIO:
        """Seekable. It is fetched as it is read."""
        return io.BufferedReader(_Object(self, key), BLOCK)

    def keys(self, folder: str) -> Iterator[str]:
        with _explained():
            pages = self.client.get_paginator("list_objects_v2").paginate(
                Bucket=self.name, Prefix=f"{self._prefix}{folder}/"
            )
            for page in pages:
                yield from (each["Key"].removeprefix(self._prefix) for each in page.get("Contents", []))

    def delete(self, key: str) -> None:
        with _explained():
            self.client.delete_object(Bucket=self.name, Key=self._prefix + key)

    def get(self, key: str, **options: str) -> dict[str, Any]:
        return self.client.get_object(Bucket=self.name, Key=self._prefix + key, **options)


class _Object(io.RawIOBase):
    """One response serves for as long as the reading goes straight on."""

    _body: Any = None

    def __init__(self, bucket: Bucket, key: str) -> None:
        self._bucket, self._key = bucket, key
        with _explained():
            answer = bucket.get(key)
        self._body, self._size = answer["Body"], answer["ContentLength"]
        self._position = self._body_at = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        try:
            data = self._read(len(buffer))
        except Unavailable:  # A server drops a response that is read slowly, as by someone's download.
            self._body_at = -1
            data = self._read(len(buffer))
        buffer[: len(data)] = data
        self._position = self._body_at = self._position + len(data)
        return len(data)

    def close(self) -> None:
        if self._body is not None:
            self._body.close()
        super().close()

    def _read(self, size: int) -> bytes:
        with _explained():
            if self._body_at != self._position:
                self._body.close()
                self._body = self._bucket.get(self._key, Range=f"bytes={self._position}-")["Body"]
            return self._body.read(size)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        code, status = error.response["Error"].get("Code"), error.response["ResponseMetadata"]["HTTPStatusCode"]
        if code == "NoSuchKey":
            raise FileNotFoundError(errno.ENOENT, "it is not in the bucket") from None
        logger.warning("The bucket answered %s %s to %s", status, code, error.operation_name)
        is_passing = status >= 500 or status == 429 or code == "RequestTimeout"
        raise Unavailable(AWAY if is_passing else REFUSED.format(code)) from error
    except NoCredentialsError as error:
        raise Unavailable(REFUSED.format("no keys are set")) from error
    except (BotoCoreError, HTTPError) as error:
        logger.warning("The bucket cannot be reached: %s", type(error).__name__)
        raise Unavailable(AWAY) from error
