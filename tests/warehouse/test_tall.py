import numpy as np
import pyarrow as pa

from warehouse import tall


def test_a_column_too_long_for_one_array_is_taken_in_chunks(monkeypatch):
    monkeypatch.setattr(tall, "ARRAY_BYTES", 160)
    cells = [None if at % 7 == 0 else "字" * (at % 5) for at in range(100)]
    table = pa.table(
        {"id": np.random.default_rng(0).permutation(100), "text": pa.chunked_array([cells[:50], cells[50:]])}
    )
    found = tall.sort_rows(pa.table({"id": table["id"].cast("string"), "text": table["text"]}), "id")
    assert found["text"].num_chunks > 10
    assert found == found.sort_by("id")
    assert tall.joined(table)["text"].type == pa.large_string()
    assert tall.take_rows(table, pa.array([3, None, 99] * 20)) == table.take(pa.array([3, None, 99] * 20))
