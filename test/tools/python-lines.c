/* python-lines MINOR: reads lines `FIRST_LINE INSTRUCTION_COUNT TABLE_IN_HEX`, and prints each instruction's line. */
#include "runtime/python/lines.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	char *text = NULL, *rest;
	size_t room;
	unsigned minor = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 0;

	while (getline(&text, &room, stdin) > 0) {
		unsigned long first_line = strtoul(text, &rest, 10), count = strtoul(rest, &rest, 10);
		size_t size = 0;
		/* Each byte is shorter than its text, which it replaces. */
		while (*rest == ' ')
			text[size++] = (char)strtoul(rest, &rest, 16);
		for (unsigned long i = 0; i < count; i++)
			printf("%u\n",
			       python_line(minor, (struct bytes){(uint8_t *)text, size}, (uint32_t)first_line, i));
	}
	free(text);
	return 0;
}
