"""Runs in gdb: compares the scalar variables in report.json with gdb's, and writes one line for each to `verdicts`.

A line begins with `same`, `differs`, `missing` (only gdb has a value) or `extra` (only the report has).
"""
import collections
import json

import gdb

SCALARS = {gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_ENUM, gdb.TYPE_CODE_FLT,
           gdb.TYPE_CODE_PTR}
MAX_FRAMES = 30


def value_of(symbol, frame):
    try:
        value = symbol.value(frame)
        return None if value.is_optimized_out else value.format_string(symbols=False, repeat_threshold=0)
    except gdb.MemoryError:
        return "<unreadable>"
    except gdb.error:
        return None


def is_enumerator(symbol):
    """To gdb it is a constant, just as a variable that the compiler has folded."""
    return symbol.type.code == gdb.TYPE_CODE_ENUM and symbol.name in symbol.type.keys()


def variables_of(frame):
    """By name, the values from the innermost block outwards. False stands for one that is no scalar."""
    found = collections.defaultdict(list)
    try:
        block = frame.block()
    except RuntimeError:
        return found
    while block and not block.is_static:
        for symbol in block:
            if symbol.is_argument or symbol.is_variable or (symbol.is_constant and not is_enumerator(symbol)):
                is_scalar = symbol.type.strip_typedefs().code in SCALARS
                found[symbol.is_argument, symbol.name].append(is_scalar and value_of(symbol, frame))
        block = None if block.function else block.superblock
    return found


def gdb_frames():
    frame = gdb.newest_frame()
    while frame and frame.level() < MAX_FRAMES:
        yield frame.pc(), frame.type() == gdb.INLINE_FRAME, frame
        frame = frame.older()


def keyed(frames):
    """Names each frame by its pc, its inline depth and how many such came before, so that a missing one is harmless."""
    seen, pending, result = collections.Counter(), [], {}
    for pc, inlined, frame in frames:
        pending.append(frame)
        if not inlined:
            seen[pc] += 1
            result.update({(pc, seen[pc], depth): each for depth, each in enumerate(reversed(pending))})
            pending = []
    return result


def is_same(ours, theirs):
    """The text behind an address or a character's number is escaped in other ways, unless it is plain ASCII."""
    if ours.startswith("0x") and ours.endswith('"') and ours.isascii() and "\\" not in ours:
        return ours == theirs
    return ours.split(" ")[0] == theirs.split(" ")[0] or ("nan" in ours and "nan" in theirs)


def verdict(ours, theirs):
    if ours is None or theirs is None:
        return "missing" if theirs is not None else "extra" if ours is not None else None
    return "same" if is_same(ours, theirs) else "differs"


def compare(ours, frame, out):
    mine = collections.defaultdict(list)
    for is_argument, kind in ((True, "args"), (False, "locals")):
        for variable in ours[kind]:
            mine[is_argument, variable["name"]].append(variable["value"])
    for key, values in variables_of(frame).items():
        for theirs, value in zip(values, mine[key] + [None] * len(values)):
            # In the C library, gdb 16 gives up on entry values behind tail calls.
            unchecked = theirs is False or (theirs is None and ours.get("module") == "libc.so.6")
            if not unchecked and verdict(value, theirs):
                print(verdict(value, theirs), ours["function"], key[1], ascii(value), ascii(theirs), file=out)


def main():
    gdb.execute("set backtrace past-main on")
    threads = {thread.ptid[1]: thread for thread in gdb.selected_inferior().threads()}
    with open("report.json", encoding="utf-8") as report, open("verdicts", "a", encoding="ascii") as out:
        for thread in json.load(report)["threads"]:
            threads[thread["tid"]].switch()
            ours = keyed((int(frame["pc"], 16), frame["inlined"], frame) for frame in thread["frames"])
            for key, frame in keyed(gdb_frames()).items():
                if key in ours:
                    compare(ours[key], frame, out)
                elif frame.type() != gdb.TAILCALL_FRAME:
                    compare({"args": [], "locals": [], "function": frame.name()}, frame, out)


main()
