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


def cancelled():
    import asyncio

    async def clean_up():
        try:
            await asyncio.sleep(600)
        finally:
            os.abort()

    async def handle():
        await clean_up()

    async def serve():
        await handle()

    async def main():
        task = asyncio.create_task(serve(), name="server")
        await asyncio.sleep(0)
        task.cancel()
        await task

    asyncio.run(main())


def restate_version():
    """As the second argument says. Py_Version is a constant, which only the kernel will write to."""
    with open("/proc/self/mem", "wb", 0) as memory:
        memory.seek(ctypes.addressof(ctypes.c_ulong.in_dll(ctypes.pythonapi, "Py_Version")))
        memory.write(bytes(ctypes.c_ulong(int(sys.argv[2], 16))))
    libc.strlen(tell_threads())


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
