"""A value of each built-in type. The truth is their repr()."""
# flake8: noqa: F841

import collections
import random
import struct

from truth import libc, tell

till = "open"


class Cart:
    def __init__(self):
        self.items = [1, "two"]
        self.paid = False


class Bare:
    pass


def checkout(count, name, *rest, shared, **options):
    nothing, yes, no, zero, debt, huge = None, True, False, 0, -2 ** 40, 7 ** 200
    reals = [0.1, -0.0, 1e16, 123456789012345.0, 1e-5, 0.0001, 2.5e-300, float("inf"), float("nan"), 1j, 1.5 - 2j]
    seeded = random.Random(1)
    noise = [struct.unpack("d", struct.pack("Q", seeded.getrandbits(64)))[0] for _ in range(30)]
    texts = ["", "it's", "'\"", "a\\b\t\n\0\x7f", "größe\xa0", "待機\u200b", "\U0001f600", "\udc80"]
    octets = [b"", b"it's \xff\n", bytearray(b"ab")]
    nested = {"empty": [(), [], {}, set(), frozenset()], 1: (2,), (3, 4): {5}, None: frozenset([6])}
    pruned, thinned = dict.fromkeys(range(300)), set(range(20))
    for key in range(298):
        del pruned[key]
        thinned.discard(key + 2)
    circle = [1]
    circle.append(circle)
    others = [range(3), range(1, 9, 2), int, Cart, checkout, Bare(), object(), ValueError("no", 2), KeyError()]
    unbound = 1
    del unbound, seeded
    cart, long_list, long_text = Cart(), list(range(1000)), "x" * 1000
    derived = collections.Counter(a=1)
    split = vars(Cart())

    def inner():
        return shared, cart

    tell(variables={name: repr(value) for name, value in locals().items()})
    libc.strlen(None)


checkout(3, "tea", 4.5, shared=[6], rush=True)
