"""Columns to Parquet bytes and back."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.errors import RunError
from pipeline.store.location import Location
from pipeline.store.schema import TABLES, arrow_schema

ROW_GROUP_ROWS = 160_000  # One for each strategy table.
SWEEP_ROW_GROUP_ROWS = 32_768  # Small enough for a filter to skip most of them.

# Columns with few values. Trying a dictionary on the others only costs time.
_NOT_REPETITIVE = {"deal", "rtp", "variance", "hit_frequency"}


@dataclass(frozen=True)
class StoredFile:
    name: str  # Below the run's folder: "returns/part.parquet".
    rows: int
    bytes: int
    sha256: str

    @classmethod
    def of(cls, name: str, rows: int, content: Any) -> "StoredFile":
        return cls(name, rows, len(content), hashlib.sha256(content).hexdigest())

    @property
    def table(self) -> str:
        return self.name.partition("/")[0]


def encode(table_name: str, run_id: str, columns: Mapping[str, Any]) -> tuple[bytes, int]:
    """The file and its count of rows. A column given as one value has that value in every row."""
    table = TABLES[table_name]
    schema = arrow_schema(table, (name for name in columns if name not in table.columns))
    rows = max(len(values) for values in columns.values() if _is_many(values))
    values = {**columns, "run_id": run_id}
    arrays = [_array(values[field.name], field.type, rows) for field in schema]
    sink = pa.BufferOutputStream()
    pq.write_table(
        pa.table(arrays, names=schema.names),
        sink,
        compression="zstd",
        row_group_size=SWEEP_ROW_GROUP_ROWS if table_name == "sweep" else ROW_GROUP_ROWS,
        use_dictionary=[name for name in schema.names if name not in _NOT_REPETITIVE],
        write_statistics=[name for name in schema.names if name not in ("run_id", "deal", "hold", "definition")],
        write_page_checksum=True,
        store_schema=False,  # Readers then see plain text where we passed a dictionary.
    )
    return sink.getvalue().to_pybytes(), rows


def columns_of(table_name: str, rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """Rows as columns. Keys that the table does not have are left out."""
    return {name: [row[name] for row in rows] for name in TABLES[table_name].columns[1:]}


def read_checked(folder: Location, file: StoredFile) -> bytes:
    content = (folder / file.name).read()
    if content is None or StoredFile.of(file.name, file.rows, content) != file:
        raise damaged(folder / file.name, "is missing" if content is None else "is damaged")
    return content


def damaged(file: Location, fault: str) -> RunError:
    return RunError(f"{file} {fault}: it is not what the run wrote. Restore it, choose another run, or run again.")


def decode(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read()


def _is_many(values: Any) -> bool:
    return hasattr(values, "__len__") and not isinstance(values, str)


def _array(values: Any, kind: pa.DataType, rows: int) -> pa.Array:
    if not _is_many(values):
        if kind == pa.string() and values is not None:
            return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), [values])
        return pa.repeat(pa.scalar(values, kind), rows)
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    return pa.array(values, kind)
