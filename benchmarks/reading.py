"""CSV read time against pandas.read_csv: `python -m benchmarks.reading`."""

import io
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from clustering.sources.tables import read_table


def generate_numeric_table(row_count: int, column_count: int) -> pd.DataFrame:
    values = np.random.default_rng(0).normal(50, 20, (row_count, column_count)).round(4)
    return pd.DataFrame(values).add_prefix("measure ")


def measure_best_seconds(function: Callable[[], object]) -> float:
    return min(timeit.repeat(function, number=1, repeat=5))


def compare_readers(label: str, content: bytes, **pandas_options: object) -> float:
    """Print both readers' times, and return that of read_table."""
    seconds = measure_best_seconds(partial(read_table, content, "table.csv"))
    peer_seconds = measure_best_seconds(lambda: pd.read_csv(io.BytesIO(content), **pandas_options))
    ratio = seconds / peer_seconds
    print(f"{label:<36}{seconds:>9.3f}{peer_seconds:>9.3f}{ratio:>8.2f}", flush=True)
    return seconds


def main() -> None:
    table = generate_numeric_table(100_000, 20)
    plain_csv = table.to_csv(index=False).encode()
    header, body = plain_csv.split(b"\n", 1)
    print(f"{'Seconds, best of 5':<36}{'ours':>9}{'pandas':>9}{'ratio':>8}")
    base_seconds = compare_readers("100,000 × 20", plain_csv)
    tenfold_seconds = compare_readers("1,000,000 × 20", header + b"\n" + body * 10)
    named_csv = table.rename(index="row {}".format).to_csv().encode()
    compare_readers("100,000 × 20 with names", named_csv)
    compare_readers("100,000 × 20 under a title", b"Title\n" + plain_csv, skiprows=1)
    decimal_comma_csv = plain_csv.replace(b",", b";").replace(b".", b",")
    compare_readers("100,000 × 20 with decimal commas", decimal_comma_csv, sep=";", decimal=",")
    wide_csv = generate_numeric_table(100, 20_000).to_csv(index=False).encode()
    compare_readers("100 × 20,000", wide_csv)
    print(f"Ten times the rows take {tenfold_seconds / base_seconds:.1f} times as long.")


if __name__ == "__main__":
    main()
