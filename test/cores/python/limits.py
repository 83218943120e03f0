"""limits.py EXTRA: dies in a function whose name, variables and table of lines are at their limits, or past them."""

import os
import sys

extra = int(sys.argv[1])
source = "def vast():\n" + "".join(f" v{number} = {number}\n" for number in range(4096 + extra)) + " abort()\n"
names = {"abort": os.abort}
exec(compile(source, "vast.py", "exec"), names)
vast, member = names["vast"], "co_linetable" if sys.version_info >= (3, 10) else "co_lnotab"
table = getattr(vast.__code__, member).ljust((16 << 20) + 2 * extra, b"\0")
vast.__code__ = vast.__code__.replace(co_name="f" * (16384 + extra), **{member: table})
vast()
