import pickle
import re
from dataclasses import replace

import pytest
from torch.utils.data import DataLoader

from tests.invented import invent
from tests.jobs import ROOT
from tests.shard_files import write_dataset


@pytest.mark.filterwarnings("ignore:This DataLoader will create")
@pytest.mark.parametrize(("workers", "rows_per_shard"), [(0, 2), (2, 2), (3, 5)])
def test_the_manuals_recipe_reads_each_row_once_per_epoch(workers, rows_per_shard, tmp_path):
    page = (ROOT / "docs/ecosystem.md").read_text(encoding="utf-8")
    recipe = {}
    exec(re.findall(r"```python\n(from torch.*?)```", page, re.DOTALL)[0], recipe)
    row, ids = invent("It rained."), [f"story-{number}" for number in range(9)]
    documents = [row, *(replace(row, doc_id=doc_id, split="train") for doc_id in ids)]
    shards = write_dataset(tmp_path / "shards", documents, rows_per_shard)
    rows = recipe["Rows"](shards, "train", ["doc_id"])
    rows.dataset = pickle.loads(pickle.dumps(rows.dataset))  # As where workers are spawned.
    start = {"multiprocessing_context": "fork"} if workers else {}
    loader = DataLoader(rows, batch_size=2, num_workers=workers, collate_fn=list, **start)
    for _ in range(2):
        assert sorted(row["doc_id"] for batch in loader for row in batch) == ids
