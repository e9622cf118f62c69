"""Checks tracekit's tables against pyarrow and pandas. Run by interop_test.go.

    interop.py read FILE    prints a table's metadata, types and rows as JSON
    interop.py write DIR    writes the same three jobs in many ways
"""

import decimal
import json
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.feather as feather
import pyarrow.parquet as pq


def read(path):
    table = pq.read_table(path) if path.endswith(".parquet") else pa.ipc.open_file(path).read_all()
    table.validate(full=True)
    table.to_pandas()
    json.dump({
        "metadata": {k.decode(): v.decode() for k, v in table.schema.metadata.items()},
        "types": {field.name: str(field.type) for field in table.schema},
        "count": table.num_rows,
        "rows": table.slice(0, 2).to_pylist() + table.slice(table.num_rows - 1).to_pylist(),
    }, sys.stdout)


def write(folder):
    submit = pd.to_datetime(["2024-03-13 09:00:00", "2024-03-13 09:01:35.5", "2024-03-13 09:06:50"], format="ISO8601")
    frame = pd.DataFrame({
        "Job ID": [1, 2, 3],
        "user": pd.Categorical(["ann", "bo", "ann"]),
        "submit_time": submit,
        "start_time": submit + pd.to_timedelta([12, 0, None], unit="s"),
        "runtime": pd.to_timedelta([3605, 47, None], unit="s"),
        "num_procs": pd.array([16, 1, 128], dtype="UInt16"),
        "time_limit": [7200, None, 172800],
        "nodes": [["a", "b"], [], None],
        "paid": [True, False, True],
    })
    frame.to_parquet(f"{folder}/pandas.parquet")
    frame.to_feather(f"{folder}/pandas.feather")
    frame.drop(columns="nodes").to_csv(f"{folder}/pandas.csv")
    frame.set_index("submit_time").to_parquet(f"{folder}/indexed.parquet")

    zoned = frame.assign(user=["ann", "bo", "ann"])
    for column in "submit_time", "start_time":
        zoned[column] = zoned[column].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo").dt.as_unit("ns")
    zoned.to_parquet(f"{folder}/zoned.parquet")
    zoned.to_feather(f"{folder}/zoned.feather")
    zoned.drop(columns="nodes").to_csv(f"{folder}/zoned.csv", index=False)

    table = pa.Table.from_pandas(frame)
    limits = pa.array([decimal.Decimal("7200.00"), None, decimal.Decimal("172800.00")])
    table = table.set_column(table.schema.get_field_index("time_limit"), "time_limit", limits)
    for codec in "none", "gzip", "zstd", "brotli":
        pq.write_table(table, f"{folder}/{codec}.parquet", compression=codec, row_group_size=2)
    pq.write_table(table, f"{folder}/v2.parquet", data_page_version="2.0")
    pq.write_table(table, f"{folder}/int96.parquet", use_deprecated_int96_timestamps=True)
    pq.write_table(table, f"{folder}/delta.parquet", use_dictionary=False, column_encoding={"Job ID": "DELTA_BINARY_PACKED"})
    required = table.cast(table.schema.set(0, table.schema.field(0).with_nullable(False)))
    pq.write_table(required, f"{folder}/required.parquet")
    feather.write_feather(table, f"{folder}/zstd.feather", compression="zstd", chunksize=1)
    views = table.set_column(1, "user", pa.array(["ann", "bo", "ann"], pa.string_view()))
    for name, new, content in ("file", pa.ipc.new_file, table), ("stream", pa.ipc.new_stream, table), ("views", pa.ipc.new_file, views):
        with new(f"{folder}/{name}.arrow", content.schema) as out:
            out.write_table(content)

    # What the type of a column does not say, the metadata does.
    def replaced(name, values):
        return table.set_column(table.schema.get_field_index(name), name, values)

    def save(name, content, **options):
        pq.write_table(content, f"{folder}/{name}.parquet", **options)
        feather.write_feather(content, f"{folder}/{name}.feather")

    def from_spark(run_type):
        fields = [{"name": "runtime", "type": run_type}, {"name": "nodes", "type": {"type": "array"}}]
        metadata = {"org.apache.spark.sql.parquet.row.metadata": json.dumps({"fields": fields})}
        return replaced("runtime", pa.array([3605 * 10**6, 47 * 10**6, None])).replace_schema_metadata(metadata)

    def intervals(months):
        spans = [(months, 0, 7200 * 10**9), None, (0, 2, 0)]
        return replaced("time_limit", pa.array(spans, pa.month_day_nano_interval()))

    save("spark", from_spark("interval day to second"))
    feather.write_feather(intervals(0), f"{folder}/interval.feather")
    narrow = table.add_column(1, "cost", pa.array([1, 2, None], pa.decimal32(5, 2)))
    save("unused-decimal32", narrow)
    with pa.ipc.new_stream(f"{folder}/unused-decimal32.arrow", narrow.schema) as out:
        out.write_table(narrow)
    save("decimal256", replaced("time_limit", limits.cast(pa.decimal256(40, 2))))

    # The name of each of these is what the error must say.
    pq.write_table(table, f"{folder}/refused-LZ4.parquet", compression="lz4")
    pq.write_table(pa.Table.from_pandas(frame), f"{folder}/refused-BYTE_STREAM_SPLIT.parquet",
                   use_dictionary=False, use_byte_stream_split=["time_limit"])
    save("refused-interval year to month", from_spark("interval year to month"))
    save("refused-over a year", from_spark("long"))
    feather.write_feather(intervals(1), f"{folder}/refused-no fixed length.feather")
    feather.write_feather(replaced("time_limit", limits.cast(pa.decimal64(10, 2))), f"{folder}/refused-decimal64.feather")
    frame.assign(submit_time=True).to_feather(f"{folder}/refused-bool.feather")


{"read": read, "write": write}[sys.argv[1]](sys.argv[2])
