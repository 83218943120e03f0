"""Two threads, each three calls deep. One waits, and the other reads through a null pointer."""

import ctypes
import sys
import threading
import time


def doze():
    time.sleep(600)  # @doze


def größe(key):
    doze()  # @größe


def 待機():
    # The key is called from C, so it runs in a call of the interpreter's loop of its own.
    sorted([1], key=größe)  # @待機


def peek(address):
    return ctypes.string_at(address)  # @peek


def values(depth):
    if depth:
        yield from values(depth - 1)  # @values
    yield peek(0)  # @innermost


def is_asleep(thread):
    # With a long switch interval, a thread gives up the interpreter's lock only when it blocks.
    return sys._current_frames()[thread.ident].f_code is doze.__code__


def total():
    sys.setswitchinterval(600)
    thread = threading.Thread(target=待機)
    thread.start()
    while not is_asleep(thread):
        time.sleep(0.01)
    return sum(values(1))  # @total


total()  # @<module>
