#!/usr/bin/python3
"""on_terminal.py COLUMNS COMMAND...: prints what the command writes to a terminal of that width."""
import contextlib
import os
import pty
import subprocess
import sys
import termios


def main(columns: str, *command: str) -> int:
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, int(columns)))
    with subprocess.Popen(command, stdout=theirs) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):  # EIO stands for the end
            while data := os.read(ours, 1 << 16):
                sys.stdout.buffer.write(data.replace(b"\r\n", b"\n").replace(b"\r", b""))
    return process.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
