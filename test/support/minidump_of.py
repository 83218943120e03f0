#!/usr/bin/env python3
"""minidump_of.py CORE OUT [OPTION...]: writes the minidump that Breakpad would have left in the place of a core.

  crashpad   as Crashpad would: no copies of /proc, names for threads, and the crashed thread listed as in its handler
  short-ids  the older records, which hold 16 bytes of a build ID
  windows    with the mark of that system
"""
import pathlib
import re
import struct
import sys
from dataclasses import dataclass

PT_LOAD, PT_NOTE = 1, 4
NT_PRSTATUS, NT_PRPSINFO, NT_AUXV, NT_SIGINFO, NT_FILE = 1, 3, 6, 0x53494749, 0x46494C45
STACK_SIZE, RED_ZONE = 1 << 20, 128


@dataclass
class Machine:
    processor: int
    words: str  # of pr_reg
    context: str  # its fields: a name for a word, or else a number
    layout: str


def numbered(prefix: str, first: int, last: int) -> str:
    return " ".join(f"{prefix}{number}" for number in range(first, last + 1))


X = numbered("x", 0, 30)
MACHINES = {
    3: Machine(0, "bx cx dx si di bp ax ds es fs gs call pc cs flags sp ss",
               "0x10007 gs fs es ds di si bx dx cx ax bp pc cs flags sp ss", "<I136x16I512x"),
    40: Machine(5, f"{numbered('r', 0, 12)} sp lr pc cpsr call",
                f"0x40000002 {numbered('r', 0, 12)} sp lr pc cpsr", "<18I296x"),
    62: Machine(9, "r15 r14 r13 r12 bp bx r11 r10 r9 r8 ax cx dx si di call pc cs flags sp ss tp gs_base ds es fs gs",
                f"0x100007 cs ds es fs gs ss flags ax cx dx bx sp bp si di {numbered('r', 8, 15)} pc",
                "<48xI4x6HI48x17Q976x"),
    183: Machine(0x8003, f"{X} sp pc cpsr", f"0x80000002 {X} sp pc cpsr", "<34QI520x"),
}
CRASHPAD_ARM64 = Machine(12, f"{X} sp pc cpsr", f"0x400003 cpsr {X} sp pc", "<II33Q640x")


class Core:
    def __init__(self, data: bytes) -> None:
        self.word = "Q" if data[4] == 2 else "I"
        self.size = struct.calcsize(self.word)
        self.machine, _, _, table, _, _, _, entry_size, count = struct.unpack_from(f"<HI3{self.word}I3H", data, 18)
        self.loads: list[tuple[int, int, int, bytes]] = []
        self.notes: dict[int, list[bytes]] = {}
        for at in range(table, table + count * entry_size, entry_size):
            if self.size == 8:
                kind, flags, offset, start, _, stored, size = struct.unpack_from("<II5Q", data, at)
            else:
                kind, offset, start, _, stored, size, flags = struct.unpack_from("<7I", data, at)
            if kind == PT_LOAD:
                self.loads.append((start, start + size, flags, data[offset:offset + stored]))
            elif kind == PT_NOTE:
                self.read_notes(data[offset:offset + stored])
        files = self.notes[NT_FILE][0]
        count, page = struct.unpack_from(f"<2{self.word}", files)
        spans = struct.iter_unpack(f"<3{self.word}", files[2 * self.size:(2 + 3 * count) * self.size])
        names = files[(2 + 3 * count) * self.size:].decode().split("\0")
        self.files = {start: (end, offset * page, name) for (start, end, offset), name in zip(spans, names)}

    def read_notes(self, notes: bytes) -> None:
        while notes:
            owner, size, kind = struct.unpack_from("<3I", notes)
            at = 12 + (owner + 3) // 4 * 4
            self.notes.setdefault(kind, []).append(notes[at:at + size])
            notes = notes[at + (size + 3) // 4 * 4:]

    def read(self, address: int, size: int) -> bytes:
        found = (data[address - start:][:size] for start, end, _, data in self.loads if start <= address < end)
        return next(found, b"")


class Dump:
    def __init__(self) -> None:
        self.data = bytearray(32 + 12 * 12)
        self.count = 0

    def add(self, data: bytes) -> bytes:
        """Returns its size and offset."""
        self.data += bytes(-len(self.data) % 8) + data
        return struct.pack("<II", len(data), len(self.data) - len(data))

    def string(self, text: str) -> bytes:
        encoded = text.encode("utf-16-le")
        return self.add(struct.pack("<I", len(encoded)) + encoded + b"\0\0")[4:]

    def stream(self, kind: int, data: bytes | list[bytes]) -> None:
        place = self.add(struct.pack("<I", len(data)) + b"".join(data) if isinstance(data, list) else data)
        struct.pack_into("<I8s", self.data, 32 + 12 * self.count, kind, place)
        self.count += 1
        struct.pack_into("<4s3I", self.data, 0, b"MDMP", 0xA793, self.count, 32)


def context_of(machine: Machine, words: dict[str, int]) -> bytes:
    values = (words[name] if name in words else int(name, 0) for name in machine.context.split())
    return struct.pack(machine.layout, *values)


def add_threads(dump: Dump, core: Core, machine: Machine, crashpad: bool) -> None:
    threads, stacks, names = [], [], []
    for index, status in enumerate(core.notes[NT_PRSTATUS]):
        tid, = struct.unpack_from("<I", status, 32 if core.size == 8 else 24)
        fields = machine.words.split()
        values = struct.unpack_from(f"<{len(fields)}{core.word}", status, 112 if core.size == 8 else 72)
        words = dict(zip(fields, values))
        if index == 0:
            number, _, code, address = struct.unpack_from(f"<IIi{core.size - 4}x{core.word}", core.notes[NT_SIGINFO][0])
            exception = struct.pack("<I4xIi8xQ128x", tid, number, code, address) + dump.add(context_of(machine, words))
        context = dump.add(context_of(machine, {**words, "pc": 1} if crashpad and index == 0 else words))
        start = words["sp"] - RED_ZONE if crashpad else words["sp"] & -4096
        stacks.append(struct.pack("<Q", start) + dump.add(core.read(start, STACK_SIZE)))
        threads.append(struct.pack("<I12xQ", tid, words.get("tp", 0) if crashpad else 0) + stacks[-1] + context)
        names.append(struct.pack("<I", tid) + dump.string(f"Thread \U0001F525 {index}") + bytes(4))
    dump.stream(3, threads[::-1])
    dump.stream(6, exception)
    dump.stream(5, stacks)
    if crashpad:
        dump.stream(24, names)


def add_modules(dump: Dump, core: Core, options: list[str]) -> None:
    modules = []
    for start, (_, offset, path) in core.files.items():
        note = re.search(rb"\x04\0\0\0(.)\0\0\0\x03\0\0\0GNU\0(.{32})", core.read(start, 4096), re.DOTALL)
        if offset or not core.read(start, 4) == b"\x7fELF":
            continue
        build_id = note[2][:note[1][0]] if note else b""
        record = b"RSDS" + build_id[:16].ljust(20, b"\0") + b"name\0" if "short-ids" in options else b"LEpB" + build_id
        end = max(end for end, _, other in core.files.values() if other == path)
        name = path.rpartition("/")[2] if "crashpad" in options and modules else path
        modules.append(struct.pack("<QI8x", start, end - start) + dump.string(name) + bytes(52)
                       + dump.add(record) + bytes(24))
    dump.stream(4, modules)


def add_process(dump: Dump, core: Core, crashpad: bool) -> None:
    info = core.notes[NT_PRPSINFO][0]
    pid, = struct.unpack_from("<I", info, len(info) - 112)
    if crashpad:
        dump.stream(15, struct.pack("<3I12x", 24, 1, pid))
        dump.stream(0x43500001, bytes(64))
        return
    lines = ""
    for start, end, flags, _ in core.loads:
        _, offset, path = core.files.get(start, (0, 0, ""))
        access = "".join(letter if flags & bit else "-" for letter, bit in zip("rwx", (4, 2, 1)))
        lines += f"{start:08x}-{end:08x} {access}p {offset:08x} 00:00 0 {path}\n"
    dump.stream(0x47670004, b"Name:\t%s\nPid:\t%d\nUid:\t7\t7\t7\t7\n" % (info[-96:-80].partition(b"\0")[0], pid))
    dump.stream(0x47670006, info[-80:].rstrip(b"\0").replace(b" ", b"\0"))
    dump.stream(0x47670008, core.notes[NT_AUXV][0])
    dump.stream(0x47670009, lines.encode())


def main(source: str, out: str, *words: str) -> None:
    core, dump, options = Core(pathlib.Path(source).read_bytes()), Dump(), list(words)
    crashpad = "crashpad" in options
    machine = CRASHPAD_ARM64 if crashpad and core.machine == 183 else MACHINES[core.machine]
    system = struct.pack("<H18xI", machine.processor, 2 if "windows" in options else 0x8201)
    dump.stream(7, system + dump.string("Linux") + bytes(28))
    add_modules(dump, core, options)
    add_process(dump, core, crashpad)
    add_threads(dump, core, machine, crashpad)
    pathlib.Path(out).write_bytes(dump.data)


if __name__ == "__main__":
    main(*sys.argv[1:])
