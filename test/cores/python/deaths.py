"""deaths.py WAY: dies in one of several ways, some of them by the functions of extension.c."""

import ctypes
import os
import sys

from truth import doze, libc, start_sleeper, tell_threads


def extension():
    return ctypes.PyDLL("./extension.so")


def literal():
    extension().give_up()  # @literal


def computed():
    ctypes.pythonapi.Py_FatalError(b"no price for item %d" % 43)


def aborted():
    os.abort()  # @aborted


def refused():
    os.abort()


def lost():
    extension().lose_the_way(tell_threads())


def nested():
    source = b"import os\ndef guest():\n    os.abort()\nguest()\n"
    extension().run_in_subinterpreter(source)  # @nested


def damage(victim):
    """Overwrites the type of a function's code."""
    start_sleeper(victim)
    word = ctypes.sizeof(ctypes.c_void_p)
    ctypes.memset(id(victim.__code__) + object.__basicsize__ - word, 0x41, word)
    libc.strlen(None)


def victim():
    doze()


def damaged():
    damage(victim)


globals()[sys.argv[1]]()
