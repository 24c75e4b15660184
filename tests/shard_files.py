"""Datasets made of given rows, for cases that the sample lacks."""

import hashlib
from dataclasses import replace

import pyarrow.parquet as pq

from schemas import SPLITS, Manifest, Shard
from schemas.arrow import to_table
from transforms.labelling.labels import label_document


def write_dataset(folder, documents, rows=5, skip=()):
    folder.mkdir()
    shards, counts = [], {}
    for split in SPLITS:
        own = [document for document in documents if document.split == split]
        counts[split] = len(own)
        for start in range(0, len(own), rows):
            name, part = f"{split}/{start}.parquet", own[start : start + rows]
            (folder / split).mkdir(exist_ok=True)
            pq.write_table(to_table(part), folder / name)
            content = (folder / name).read_bytes()
            checksum = hashlib.sha256(content).hexdigest()
            shards.append(Shard(name, split, len(part), len(content), checksum))
    settings = {"skip": list(skip)}
    manifest = Manifest({}, settings, {}, shards, len(documents), counts, {}, 0, 0, {}, {}, [], {})
    (folder / "_manifest.json").write_bytes(manifest.to_json())
    return folder


def without_summary(document):
    return label_document(replace(document, summary=[]))
