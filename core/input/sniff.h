/* What a file is, by its first bytes. */
#pragma once

#include "base/arena.h"
#include "base/reader.h"

enum sniffed {
	SNIFFED_PROGRAM = -1, /* any other ELF file, or a script */
	SNIFFED_OTHER,
	SNIFFED_CORE, /* or one of the forms that cores come in: compressed, or in an Apport report */
};

enum sniffed sniff_bytes(struct arena *arena, struct bytes start);

/* A pipe is not looked into. */
enum sniffed sniff_file(const char *path);
