"""The main thread keeps the GIL while one thread waits for it, and another for an ordinary lock."""

import os
import sys
import threading

from truth import doze, libc, start_sleeper, tell


def wait_for_lock():
    lock = threading.Lock()
    lock.acquire()
    lock.acquire()


def is_asleep(thread, buffer=bytes(256)):
    """Without giving up the GIL."""
    descriptor = libc.open(f"/proc/self/task/{thread.native_id}/stat".encode(), os.O_RDONLY)
    libc.read(descriptor, buffer, len(buffer))
    libc.close(descriptor)
    return b") S " in buffer


# With a long interval, a thread that waits for the GIL sleeps all the while.
sys.setswitchinterval(600)
reading, writing = os.pipe()
locker = threading.Thread(target=wait_for_lock, name="locker")
waiter = threading.Thread(target=os.read, args=(reading, 1), name="waiter")
locker.start()
waiter.start()
start_sleeper(doze, "sleeper")
tell(holder=threading.get_native_id())
libc.write(writing, b"x", 1)
FIONREAD, left = 0x541B, bytes(bytearray(b"\1\0\0\0"))
while any(left) or not is_asleep(waiter):
    libc.ioctl(reading, FIONREAD, left)
libc.strlen(None)
