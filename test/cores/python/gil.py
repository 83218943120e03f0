"""The main thread keeps the GIL while one thread waits for it, and another for an ordinary lock.

Then it crashes or, with an argument, waits for a mutex that the first of them holds.
"""

import ctypes
import os
import sys
import threading

from truth import doze, libc, start_sleeper, tell


def wait_for_lock():
    lock = threading.Lock()
    lock.acquire()
    lock.acquire()


def read_under_mutex():
    libc.pthread_mutex_lock(mutex)
    os.read(reading, 1)


def is_asleep(thread, buffer=bytes(256)):
    """Without giving up the GIL."""
    descriptor = libc.open(f"/proc/self/task/{thread.native_id}/stat".encode(), os.O_RDONLY)
    libc.read(descriptor, buffer, len(buffer))
    libc.close(descriptor)
    return b") S " in buffer


# With a long interval, a thread that waits for the GIL sleeps all the while.
sys.setswitchinterval(600)
reading, writing = os.pipe()
mutex = (ctypes.c_long * 16)()
locker = threading.Thread(target=wait_for_lock, name="locker")
waiter = threading.Thread(target=read_under_mutex, name="waiter")
locker.start()
waiter.start()
start_sleeper(doze, "sleeper")
tell(holder=threading.get_native_id())
libc.write(writing, b"x", 1)
FIONREAD, left = 0x541B, bytes(bytearray(b"\1\0\0\0"))
while any(left) or not is_asleep(waiter):
    libc.ioctl(reading, FIONREAD, left)
if sys.argv[1:]:
    PR_SET_PTRACER, ANY = 0x59616D61, ctypes.c_long(-1)
    libc.prctl(PR_SET_PTRACER, ANY)
    libc.pthread_mutex_lock(mutex)
libc.strlen(None)
