"""Columns to Parquet bytes and back."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.errors import RunError
from pipeline.results import plain

from .location import Location
from .schema import COLUMNS, TABLES, arrow_schema

ROW_GROUP_ROWS = 160_000  # One for each strategy table.
SWEEP_ROW_GROUP_ROWS = 32_768  # Small enough for a filter to skip most of them.

# Columns with few values. Trying a dictionary on the others only costs time.
_NOT_REPETITIVE = {"deal", "ev", "rtp", "variance", "hit_frequency"}
# Every row group spans all their values, or nobody filters by them. Their lowest and highest would skip nothing.
_NOT_FILTERED = {"run_id", "coins", "deal", "weight", "hold", "ev", "tied", "takes", "definition"}


class StoredFile(NamedTuple):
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


def encode(table_name: str, run_id: str, pieces: Iterable[Mapping[str, Any]]) -> tuple[bytes, int]:
    """The file and its count of rows. Each piece starts a row group, and is let go before the next is made.

    A column given as one value has that value in every row of its piece.
    """
    sink, total = pa.BufferOutputStream(), 0
    with ExitStack() as stack:
        writer = None
        for columns in pieces:
            table = _as_table(table_name, {**columns, "run_id": run_id})
            writer = writer or stack.enter_context(_writer(sink, table.schema))
            writer.write_table(table, SWEEP_ROW_GROUP_ROWS if table_name == "sweep" else ROW_GROUP_ROWS)
            total += table.num_rows
    return sink.getvalue().to_pybytes(), total


def pieces_of(content: bytes) -> Iterator[dict[str, Any]]:
    """A file's row groups, as `encode` takes them."""
    file = pq.ParquetFile(pa.BufferReader(content))
    for table in map(file.read_row_group, range(file.num_row_groups)):
        yield dict(zip(table.column_names, table.columns, strict=True))


def _as_table(table_name: str, columns: Mapping[str, Any]) -> pa.Table:
    table = TABLES[table_name]
    schema = arrow_schema(table, (name for name in columns if name not in table.columns))
    rows = max(len(values) for values in columns.values() if _is_many(values))
    return pa.table([_array(columns[field.name], field.type, rows) for field in schema], names=schema.names)


def _writer(sink: pa.NativeFile, schema: pa.Schema) -> pq.ParquetWriter:
    return pq.ParquetWriter(
        sink,
        schema,
        compression="zstd",
        use_dictionary=[name for name in schema.names if name not in _NOT_REPETITIVE],
        write_statistics=[name for name in schema.names if name not in _NOT_FILTERED],
        write_batch_size=ROW_GROUP_ROWS,
        write_page_checksum=True,
        store_schema=False,  # Readers then see plain text where we passed a dictionary.
    )


def columns_of(table_name: str, rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """Rows as columns. Keys that the table does not have are left out, and exact figures become floats."""
    return {
        name: [plain(row[name]) for row in rows] if COLUMNS[name][0] is float else [row[name] for row in rows]
        for name in TABLES[table_name].column_names.split()
    }


def read_checked(folder: Location, file: StoredFile) -> bytes:
    content = (folder / file.name).read()
    if content is None or StoredFile.of(file.name, file.rows, content) != file:
        raise damaged(folder / file.name, "is missing" if content is None else "is damaged")
    return content


def damaged(file: Location, fault: str) -> RunError:
    return RunError(f"{file} {fault}: it is not what the run wrote. Restore it, choose another run, or run again.")


def _is_many(values: Any) -> bool:
    return hasattr(values, "__len__") and not isinstance(values, str)


def _array(values: Any, kind: pa.DataType, rows: int) -> pa.Array:
    """`pa.array` imports pandas, which takes as long as a sweep's own work, so what a sweep has goes by buffers."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if isinstance(values, str):
        text = values.encode()
        only = pa.StringArray.from_buffers(1, pa.py_buffer(np.array([0, len(text)], np.int32)), pa.py_buffer(text))
        return pa.DictionaryArray.from_arrays(_array(np.zeros(rows, np.int32), pa.int32(), rows), only, safe=False)
    if isinstance(values, float) or (isinstance(values, np.ndarray) and values.dtype.kind in "if"):
        numbers = np.ascontiguousarray(np.broadcast_to(values, rows))
        return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), rows, [None, pa.py_buffer(numbers)]).cast(kind)
    return pa.array(values, kind) if _is_many(values) else pa.repeat(pa.scalar(values, kind), rows)
