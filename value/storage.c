#include "value/storage.h"

void storage_in_memory(struct storage *storage, uint64_t address)
{
	storage->count = 1;
	storage->pieces[0] = (struct piece){.kind = PIECE_MEMORY, .size = UINT64_MAX, .number = address};
}

/* Adds `size` bits that lie behind the `done` bits of `number`. */
static uint64_t append(uint64_t number, unsigned done, uint64_t bits, unsigned size, bool big_endian)
{
	if (!done)
		return bits;
	return big_endian ? number << size | bits : number | bits << done;
}

static uint64_t bits_of_bytes(const uint8_t *bytes, unsigned skip, unsigned size, bool big_endian)
{
	uint64_t number = 0;

	for (unsigned done = 0; done < size; skip = 0) {
		unsigned count = (unsigned)min_u64(8 - skip, size - done);
		uint64_t bits = low_bits((uint64_t)*bytes++ >> (big_endian ? 8 - skip - count : skip), count);
		number = append(number, done, bits, count, big_endian);
		done += count;
	}
	return number;
}

static enum storage_state read_piece(struct process *process, const struct piece *piece, uint64_t offset, unsigned size,
				     bool is_real, uint64_t *bits)
{
	bool big_endian = process->encoding.big_endian;
	uint64_t first = piece->skip + offset;
	size_t length = ((size_t)(first % 8) + size + 7) / 8;
	uint8_t buffer[sizeof(uint64_t) + 1];
	struct bytes bytes = {buffer, length};

	switch (piece->kind) {
	case PIECE_SINGLE:
	case PIECE_NUMBER:
		if ((piece->kind == PIECE_SINGLE && !is_real) || piece->skip >= piece->width ||
		    piece->size > piece->width - piece->skip)
			return STORAGE_LOST;
		*bits = low_bits(piece->number >> (big_endian ? piece->skip + piece->size - offset - size : first),
				 size);
		return STORAGE_KNOWN;
	case PIECE_MEMORY:
		if (memory_read(process, (piece->number + first / 8) & word_mask(process->encoding), buffer, length) !=
		    MEMORY_PRESENT)
			return STORAGE_UNREADABLE;
		break;
	case PIECE_BYTES:
		bytes = bytes_slice(piece->bytes, first / 8, length);
		if (!bytes.data || bytes.size < length)
			return STORAGE_LOST;
		break;
	case PIECE_SYNTHETIC:
		return STORAGE_SYNTHETIC;
	default:
		return STORAGE_LOST;
	}
	*bits = bits_of_bytes(bytes.data, first % 8, size, big_endian);
	return STORAGE_KNOWN;
}

enum storage_state storage_read(struct process *process, const struct storage *storage, uint64_t offset, unsigned size,
				bool is_real, uint64_t *number)
{
	unsigned done = 0;

	*number = 0;
	for (const struct piece *piece = storage->pieces; piece < storage->pieces + storage->count && done < size;
	     piece++) {
		if (offset >= piece->size) {
			offset -= piece->size;
			continue;
		}
		unsigned count = (unsigned)min_u64(piece->size - offset, size - done);
		uint64_t bits;
		enum storage_state state = read_piece(process, piece, offset, count, is_real, &bits);
		if (state != STORAGE_KNOWN)
			return state;
		*number = append(*number, done, bits, count, process->encoding.big_endian);
		done += count;
		offset = 0;
	}
	return done == size ? STORAGE_KNOWN : STORAGE_LOST;
}
