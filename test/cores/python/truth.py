"""What the test programs share. Each writes what Python itself knows into ./truth.json, and then dies."""

import ctypes
import json
import sys
import threading
import time
import traceback

# A call through this one keeps the GIL, and has no Python frame of its own.
libc = ctypes.PyDLL(None)
libc.strlen


def places(frame):
    return [[place.name, place.filename, place.lineno] for place in reversed(traceback.extract_stack(frame))]


def tell(**facts):
    with open("truth.json", "w") as out:
        json.dump(facts, out)


def tell_threads(**facts):
    """The caller must crash on the line of this call."""
    frames = {**sys._current_frames(), threading.get_ident(): sys._getframe(1)}
    tell(threads=sorted([thread.native_id, thread.name, places(frames[thread.ident])]
                        for thread in threading.enumerate()), **facts)


def is_in(thread, function):
    frame = sys._current_frames().get(thread.ident)
    with open(f"/proc/self/task/{thread.native_id}/stat") as stat:
        return frame and frame.f_code is function.__code__ and ") S " in stat.read()


def doze():
    # On one line, so that a thread which is seen here has come to rest, as far as its traceback goes.
    time.sleep(600)


def start_sleeper(target, name=None):
    """Returns once the new thread has come to doze()."""
    thread = threading.Thread(target=target, name=name, daemon=True)
    thread.start()
    while not is_in(thread, doze) or sys._current_frames()[thread.ident].f_lineno != doze.__code__.co_firstlineno + 2:
        time.sleep(0.01)
    return thread
