"""A step's error, as Beam passes it on within a process and between two."""

import errno
import traceback

import apache_beam as beam
import pytest

from pipelines.runners.errors import step_error
from schemas.errors import DatasetError
from transforms.support.storage import AccessDenied


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (DatasetError("a.parquet is damaged:\nno footer"), "a.parquet is damaged:\nno footer"),
        (AccessDenied("Cannot read b"), "Cannot read b"),
        (OSError(errno.EACCES, "Denied"), "[Errno 13] Denied"),
        (MemoryError(), "A worker ran out of memory"),
        (KeyError("a bug keeps its traceback"), None),
    ],
)
def test_the_message_comes_back_without_the_step(error, message):
    def fail(_):
        raise error

    with pytest.raises(Exception) as caught, beam.Pipeline("FnApiRunner") as pipeline:
        _ = pipeline | beam.Create([0]) | beam.Map(fail)
    from_a_worker = RuntimeError("".join(traceback.format_exception(caught.value)))
    for found in map(step_error, (caught.value, from_a_worker)):
        assert (found and found.partition(". ")[0]) == message
