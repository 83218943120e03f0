"""Two bugs that end in the same routine of the interpreter."""
import os
import sys


def close_till() -> None:
    os.abort()


def open_safe() -> None:
    os.abort()


if sys.argv[1] == "one":
    close_till()
open_safe()
