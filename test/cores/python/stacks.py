"""Three threads, whose Python functions are called in every way: directly, by C, as generators and as sort keys."""

import ctypes
import threading

from truth import doze, libc, start_sleeper, tell_threads


def größe(key):
    doze()


def 待機():
    sorted([1], key=größe)


def spiral(depth=40):
    return spiral(depth - 1) if depth else doze()


class Receipt:
    def __init__(self, is_last):
        if is_last:
            libc.strlen(tell_threads())  # @__init__


def compare(left, right):
    # From 3.13 on, a call of a class that has been made often has a hidden frame.
    for count in range(100):
        Receipt(count == 99)


def visit():
    callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(compare)
    libc.qsort((ctypes.c_int * 2)(), ctypes.c_size_t(2), ctypes.c_size_t(4), callback)


def values(depth):
    if depth:
        yield from values(depth - 1)
    yield visit()


def total():
    start_sleeper(待機, "clerk-é")
    # Once its attributes are asked for, an object keeps them in another way.
    vars(start_sleeper(spiral))
    threading.current_thread().name = "till"
    return sum(
        values(1)
    )


total()
