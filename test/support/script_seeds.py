#!/usr/bin/python3
"""Writes seeds for the interpreters' fuzz targets: memory at 0x1000 that is full of pointers to itself, and of the
small numbers that types and counts are."""
import random
import struct
from pathlib import Path

START, WORDS = 0x1000, 256

random.seed(0)
for number in range(64):
    words = [START + 8 * random.randrange(WORDS) if random.random() < 0.7 else random.randrange(16) * 0x0101
             for _ in range(WORDS)]
    Path(f"pointers-{number}").write_bytes(struct.pack(f"<{WORDS}Q", *words) + bytes(number % 4))
