"""python -m benchmarks [PART ...]: run benchmarks and print their tables."""

import argparse
import os
from importlib import import_module
from pathlib import Path

PARTS = ["training", "quality", "ranking", "reading", "pages", "classroom"]

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {PARTS}; default: all")
for name in ("--ml-100k", "--phishing", "--a9a"):
    parser.add_argument(name, type=Path, metavar="FILE", help="one more data set for `quality`")
files = vars(parser.parse_args())
parts = files.pop("parts") or PARTS
if unknown := set(parts) - set(PARTS):
    parser.error(f"there is no part {min(unknown)!r}; choose from {PARTS}")

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # so that "one thread" holds for matrix products too
for part in parts:
    import_module(f"benchmarks.{part}").main(**(files if part == "quality" else {}))
