#include "value/environment.h"

#include "base/text.h"
#include "symbolize/symbols.h"

enum {
	MAX_PADDING = 4096, /* between the auxiliary vector and the random bytes */
};

/* The kernel lays out the count of arguments, the two lists, the auxiliary vector and then the strings. */
static uint64_t first_list(struct process *process)
{
	uint64_t word = process->encoding.word, random = process_auxv(process, AT_RANDOM), entry;
	uint8_t head[4 * sizeof(uint64_t)];
	size_t size = (size_t)min_u64(process->auxv.size, 4 * word);
	uint64_t vector = (random & -word) - size;

	if (!random || !size)
		return 0;
	for (;
	     memory_read(process, vector, head, size) != MEMORY_PRESENT || memcmp(head, process->auxv.data, size) != 0;
	     vector -= word)
		if (random - vector > MAX_PADDING + process->auxv.size)
			return 0;
	uint64_t list = vector - word;
	for (size_t count = 0; count < ENVIRONMENT_MAX_VARIABLES && memory_word(process, list - word, &entry);
	     count++) {
		if (!entry)
			return list;
		list -= word;
	}
	return 0;
}

uint64_t environment_list(struct process *process)
{
	uint64_t variable = process->executable ? symbols_address(process, process->executable, "__environ") : 0, list;

	vec_each (module, &process->modules)
		if (!variable &&
		    (text_begins_with((*module)->name, "libc.") || text_begins_with((*module)->name, "ld-")))
			variable = symbols_address(process, *module, "__environ");
	return variable && memory_word(process, variable, &list) && list ? list : first_list(process);
}

bool environment_holds(struct process *process, uint64_t address)
{
	uint64_t random = process_auxv(process, AT_RANDOM), first;

	if (address < random || mapping_at(process, address) != mapping_at(process, random))
		return false;
	uint64_t list = first_list(process);
	return !list || !memory_word(process, list, &first) || first < random || address >= first;
}
