"""Google Cloud Storage and S3, through Beam's clients, so that Beam's flags apply.

Beam's own file systems build a client for every call, and write by way of a second object.
"""

import copy
import threading
from collections.abc import Iterator, Sequence
from typing import IO, Any

from schemas.errors import NewsmillError

_CHECKSUM_KEY = "sha256"  # In an object's metadata, which is lost if another writer replaces it.


class Gcs:
    """Objects at `gs://` paths."""

    extra = "gcp"

    def __init__(self, options: Any) -> None:
        import google.cloud.storage  # noqa: F401  # Beam's error would not be an ImportError.
        from apache_beam.io.gcp.gcsio import GcsIO

        self.io = GcsIO(pipeline_options=options)

    def _blob(self, path: str) -> Any:
        bucket, name = _split(path)
        return self.io.client.bucket(bucket).blob(name)

    def read(self, path: str) -> bytes:
        return bytes(self._blob(path).download_as_bytes(raw_download=True))

    def write(self, path: str, content: bytes, sha256: str) -> None:
        blob = self._blob(path)
        blob.metadata = {_CHECKSUM_KEY: sha256}
        blob.upload_from_string(content, content_type="application/octet-stream")

    def recorded_checksum(self, path: str) -> str | None:
        (blob := self._blob(path)).reload()
        return (blob.metadata or {}).get(_CHECKSUM_KEY)

    def copy(self, source: str, target: str) -> None:
        self.io.copy(source, target)

    def delete(self, paths: Sequence[str]) -> list[tuple[str, object]]:
        return list(self.io.delete_batch(paths))


class S3:
    """Objects at `s3://` paths."""

    extra = "aws"

    def __init__(self, options: Any) -> None:
        import boto3  # noqa: F401  # Beam's error would not be an ImportError.
        from apache_beam.io.aws.clients.s3.boto3_client import Client

        self._client = Client(options)

    @property
    def io(self) -> Any:
        """Beam's client holds one download at a time, so each use has a copy on the same pool."""
        from apache_beam.io.aws.s3io import S3IO

        return S3IO(client=copy.copy(self._client))

    def _call(self, method: str, path: str, **arguments: Any) -> Any:
        bucket, name = _split(path)
        return getattr(self._client.client, method)(Bucket=bucket, Key=name, **arguments)

    def read(self, path: str) -> bytes:
        return bytes(self._call("get_object", path)["Body"].read())

    def write(self, path: str, content: bytes, sha256: str) -> None:
        self._call("put_object", path, Body=content, Metadata={_CHECKSUM_KEY: sha256})

    def recorded_checksum(self, path: str) -> str | None:
        metadata: dict[str, str] = self._call("head_object", path)["Metadata"]
        return metadata.get(_CHECKSUM_KEY)

    def copy(self, source: str, target: str) -> None:
        bucket, name = _split(source)  # Beam would copy in parts, which loses the metadata.
        self._call("copy_object", target, CopySource={"Bucket": bucket, "Key": name})

    def delete(self, paths: Sequence[str]) -> list[tuple[str, object]]:
        return list(self.io.delete_files(paths))


_STORES: dict[str, type[Gcs | S3]] = {"gs": Gcs, "s3": S3}
_connected: dict[str, tuple[object, Gcs | S3]] = {}
_connecting = threading.Lock()


def store(path: str) -> Gcs | S3:
    """This process's client for a path. It is kept until Beam's file system options change."""
    from apache_beam.io.filesystems import FileSystems
    from apache_beam.options.value_provider import RuntimeValueProvider

    scheme = path.partition("://")[0]
    if scheme not in _STORES:
        raise NewsmillError(f"Cannot reach {path}: use gs://, s3:// or a file.")
    options = FileSystems._pipeline_options or RuntimeValueProvider.runtime_options or {}
    with _connecting:
        if scheme not in _connected or _connected[scheme][0] != options:
            try:
                _connected[scheme] = options, _STORES[scheme](options)
            except ImportError as error:
                remedy = f"install newsmill's `{_STORES[scheme].extra}` extra"
                raise NewsmillError(f"Cannot reach {path}: {remedy}.") from error
        return _connected[scheme][1]


def open_object(path: str) -> IO[bytes]:
    """A seekable stream."""
    stream: IO[bytes] = store(path).io.open(path, "rb")
    return stream


def list_objects(prefix: str) -> Iterator[tuple[str, int, float]]:
    """The path, size and time of each object whose path begins so, but for folders' markers."""
    for path, (size, modified) in store(prefix).io.list_files(prefix, with_metadata=True):
        if not path.endswith("/"):
            yield path, size, modified


def http_status(error: BaseException) -> int | None:
    """The status behind an error of boto3, of Google's client or of Beam's wrappers."""
    response = getattr(error, "response", None)
    if isinstance(response, dict):
        return response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    return getattr(error, "code", None)


def _split(path: str) -> tuple[str, str]:
    bucket, _, name = path.partition("://")[2].partition("/")
    return bucket, name
