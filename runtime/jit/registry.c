#include "runtime/jit/registry.h"

#include "cfi/program.h"

enum {
	LENGTH_SIZE = 4, /* no code generator writes the 64-bit form */
	MAX_CFI_ENTRY_SIZE = 1 << 20,
};

void registry_add(struct registry *registry, uint64_t start, uint64_t end, struct registration registration)
{
	struct arena *arena = registry->process->arena;

	ranges_add(arena, &registry->ranges,
		   (struct range){.start = start,
				  .end = end,
				  .rank = UINT64_MAX - registry->ranges.all.count,
				  .data = arena_copy(arena, &registration, sizeof registration)});
}

bool registry_count_entry(struct registry *registry)
{
	if (++registry->entry_count <= REGISTRY_MAX_ENTRIES)
		return true;
	warnings_add(registry->process->warnings, "generated code has more registrations than the limit of %d",
		     REGISTRY_MAX_ENTRIES);
	return false;
}

bool registry_count_bytes(struct registry *registry, uint64_t size)
{
	if (size <= REGISTRY_MAX_BYTES - registry->byte_count) {
		registry->byte_count += size;
		return true;
	}
	warnings_add(registry->process->warnings, "the tables of generated code are larger than the limit of %d MiB",
		     REGISTRY_MAX_BYTES >> 20);
	return false;
}

bool registry_words(struct process *process, uint64_t address, uint64_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!memory_word(process, address + i * process->encoding.word, &words[i]))
			return false;
	return true;
}

bool registry_visit(struct registry *registry, const struct jit_interface *interface, uint64_t address, uint64_t *words,
		    size_t count)
{
	struct process *process = registry->process;

	if (!address || !registry_count_entry(registry))
		return false;
	if (map_get(&registry->visited, address)) {
		warnings_add(process->warnings, "%s goes in a circle", interface->list_name);
		return false;
	}
	map_put(process->arena, &registry->visited, address, registry);
	if (registry_words(process, address, words, count))
		return true;
	warnings_add(process->warnings, "%s breaks off: %s", interface->list_name,
		     memory_explain(process, "the entry", address));
	return false;
}

/* The size of an entry with its length field, or 0. */
static size_t entry_size(struct process *process, uint64_t address)
{
	uint64_t length;

	if (!memory_uint(process, address, LENGTH_SIZE, &length) || length < LENGTH_SIZE || length > MAX_CFI_ENTRY_SIZE)
		return 0;
	return LENGTH_SIZE + (size_t)length;
}

enum cfi_entry registry_load_fde(struct registry *registry, uint64_t *address, struct loose_fde *loose)
{
	struct process *process = registry->process;
	uint64_t fde_at = *address, distance;
	size_t fde_size = entry_size(process, fde_at);

	if (!fde_size || !memory_uint(process, fde_at + LENGTH_SIZE, LENGTH_SIZE, &distance))
		return CFI_END;
	*address += fde_size;
	if (!distance)
		return CFI_OTHER;
	uint64_t cie_at = (fde_at + LENGTH_SIZE - (uint64_t)sign_extend(distance, 32)) & word_mask(process->encoding);
	size_t cie_size = entry_size(process, cie_at);
	if (!registry_count_bytes(registry, cie_size + fde_size))
		return CFI_END;
	uint8_t *buffer = loose->buffer = arena_resize(process->arena, loose->buffer, cie_size + fde_size, 1);
	if (!cie_size || memory_read(process, cie_at, buffer, cie_size) ||
	    memory_read(process, fde_at, buffer + cie_size, fde_size))
		return CFI_BROKEN;

	/* The two may lie far apart. Here the CIE stands right before the FDE, which keeps its address. */
	uint32_t near = (uint32_t)cie_size + LENGTH_SIZE;
	near = process->encoding.big_endian ? htobe32(near) : htole32(near);
	memcpy(buffer + cie_size + LENGTH_SIZE, &near, sizeof near);
	loose->section.bytes = (struct bytes){buffer, cie_size + fde_size};
	loose->section.encoding = process->encoding;
	loose->section.address = fde_at - cie_size;
	return cfi_parse_entry(&loose->section, &(uint64_t){cie_size}, &loose->fde);
}

bool registry_use_fde(struct registry *registry, const struct fde *fde, uint64_t address, struct jit_code *code)
{
	uint64_t bias = fde->section->bias;

	if (address - bias < fde->start || address - bias >= fde->end)
		return false;
	code->start = fde->start + bias;
	code->end = fde->end + bias;
	code->row = cfi_row(registry->process->arena, fde, address - bias);
	return true;
}
