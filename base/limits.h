/* The limits on a core and its files. Each lies well above real use, and corewalk(1) states each. */
#pragma once

enum {
	LIMIT_SEGMENTS = 4 << 20,
	LIMIT_MINIDUMP_STREAMS = 4096,
	LIMIT_MINIDUMP_STREAM_BYTES = 256 << 20,
	LIMIT_THREADS = 1 << 20,
	LIMIT_TASKS = 1 << 24,
	LIMIT_TASK_FRAMES = 1 << 27, /* of all tasks together; LIMIT_FRAMES holds for their distinct stacks */
	LIMIT_MODULES = 1 << 16,
	LIMIT_FRAMES = 1 << 24,        /* of all threads together */
	LIMIT_SCAN_WORK = 4 << 20,     /* words, steps and instructions that all stack scans may look at */
	LIMIT_REGISTER_SETS = 1 << 20, /* frames that keep their registers, which take most of a kilobyte */
	LIMIT_NOTE_SIZE = 256 << 20,
	LIMIT_EXPRESSION_STEPS = 10000,
	LIMIT_SECTION_SIZE = 2047 << 20, /* of a compressed section, once inflated */
	LIMIT_NAME_LENGTH = 16384,       /* when demangled */
	LIMIT_WARNINGS = 200,
};
