"""The records in newsmill's shards, and how to read and check them. Needs only pyarrow."""

from schemas.arrow import FORMAT_VERSION, SCHEMA
from schemas.dataset import Dataset, read_documents
from schemas.errors import DatasetError, NewsmillError
from schemas.manifest import Manifest, Shard
from schemas.records import (
    SPLITS,
    Argument,
    Document,
    Entity,
    Event,
    OracleGroup,
    Span,
    SummarySentence,
)
from schemas.validation import validate_dataset, validate_document

__all__ = [
    "FORMAT_VERSION",
    "SCHEMA",
    "SPLITS",
    "Argument",
    "Dataset",
    "DatasetError",
    "Document",
    "Entity",
    "Event",
    "Manifest",
    "NewsmillError",
    "OracleGroup",
    "Shard",
    "Span",
    "SummarySentence",
    "read_documents",
    "validate_dataset",
    "validate_document",
]
