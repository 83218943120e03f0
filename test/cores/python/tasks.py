"""asyncio's tasks in each state, and with each kind of link in their chains of awaits."""

import asyncio

from truth import libc, tell


class Ticket:
    def __await__(self):
        return order().__await__()


class Turn:
    def __await__(self):
        # It only loops over the other generator, and does not await it.
        for _ in (step for step in range(2)):
            future = asyncio.get_running_loop().create_future()
            future._asyncio_future_blocking = True
            yield future


async def order():
    await never.wait()  # @order


async def customer():
    await order()  # @customer


async def holder():
    await Ticket()  # @holder


async def queuer():
    await Turn()


async def orders():
    await order()  # @orders
    yield


async def reader():
    async for _ in orders():  # @reader
        pass


async def finished():
    pass


def chain(awaited):
    frame = getattr(awaited, "cr_frame", None) or getattr(awaited, "gi_frame", None)
    if not frame:
        return []
    inner = awaited.cr_await if hasattr(awaited, "cr_await") else awaited.gi_yieldfrom
    return chain(inner) + [[frame.f_code.co_name, frame.f_code.co_filename, frame.f_lineno]]


def price(tasks):
    tell(tasks=sorted([task.get_name(), chain(task.get_coro())] for task in tasks))
    libc.strlen(None)  # @price


async def open_shop():
    global never
    never = asyncio.Event()
    tasks = [asyncio.create_task(customer(), name=f"customer-{number}") for number in range(3)]
    tasks += [asyncio.tasks._PyTask(customer(), name="pure"), asyncio.create_task(queuer())]
    others = [asyncio.create_task(work(), name=work.__name__) for work in (holder, reader, finished)]
    await asyncio.sleep(0)
    assert others[-1].done()
    price([*tasks, asyncio.create_task(customer(), name="new")])  # @open_shop


asyncio.run(open_shop())
