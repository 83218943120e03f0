#include "cfi/entry.h"

#include <dwarf.h>

enum {
	FORMAT_BITS = 0x0f,
	BASE_BITS = 0x70
};

static uint64_t read_number(struct reader *reader, uint8_t format)
{
	switch (format) {
	case DW_EH_PE_absptr:
	case DW_EH_PE_signed:
		return reader_word(reader);
	case DW_EH_PE_uleb128:
		return reader_uleb(reader);
	case DW_EH_PE_sleb128:
		return (uint64_t)reader_sleb(reader);
	case DW_EH_PE_udata2 ... DW_EH_PE_udata8:
		return reader_uint(reader, (size_t)2 << (format - DW_EH_PE_udata2));
	case DW_EH_PE_sdata2 ... DW_EH_PE_sdata8:
		return (uint64_t)reader_int(reader, (size_t)2 << (format - DW_EH_PE_sdata2));
	default:
		reader_fail(reader);
		return 0;
	}
}

uint64_t cfi_read_pointer(const struct cfi_section *section, struct reader *reader, uint8_t encoding, uint64_t function)
{
	uint64_t here =
		section->address + ((uintptr_t)reader->bytes.data - (uintptr_t)section->bytes.data) + reader->offset;
	uint64_t value = 0;

	if (encoding == DW_EH_PE_omit)
		return 0;
	switch (encoding & BASE_BITS) {
	case DW_EH_PE_absptr:
		break;
	case DW_EH_PE_pcrel:
		value = here;
		break;
	case DW_EH_PE_textrel:
		value = section->text_base;
		break;
	case DW_EH_PE_datarel:
		value = section->data_base;
		break;
	case DW_EH_PE_funcrel:
		value = function;
		break;
	case DW_EH_PE_aligned:
		reader_skip(reader, -here % reader->encoding.word);
		break;
	default:
		reader_fail(reader);
	}
	value = (value + read_number(reader, encoding & FORMAT_BITS)) & word_mask(reader->encoding);
	if (encoding & DW_EH_PE_indirect &&
	    !(section->read_word && section->read_word(section->context, value, &value)))
		reader_fail(reader);
	return value;
}

/* What CIEs and FDEs begin with. */
struct entry_header {
	struct reader body; /* behind the ID */
	bool is_cie;
	uint64_t cie_offset; /* of an FDE's CIE */
};

/* False at the section's end, and where the length leads beyond it. */
static bool read_entry_header(const struct cfi_section *section, uint64_t *offset, struct entry_header *header)
{
	struct reader reader = reader_at(section->bytes, *offset, section->encoding);
	uint64_t length = reader_u32(&reader);
	bool wide = length == UINT32_MAX;

	if (wide)
		length = reader_u64(&reader);
	uint64_t id_offset = reader.offset;
	header->body = reader_of(reader_bytes(&reader, length), section->encoding);
	*offset = reader.offset;

	if (section->is_debug_frame) {
		header->cie_offset = reader_uint(&header->body, wide ? 8 : 4);
		header->is_cie = header->cie_offset == (wide ? UINT64_MAX : UINT32_MAX);
	} else {
		uint32_t distance = reader_u32(&header->body);
		header->cie_offset = id_offset - distance;
		header->is_cie = distance == 0;
	}
	return !reader.failed;
}

static bool read_augmentation_data(const struct cfi_section *section, const char *letters, struct reader data,
				   struct cie *cie)
{
	for (; *letters; letters++) {
		switch (*letters) {
		case 'R':
			cie->pointer_encoding = reader_u8(&data);
			break;
		case 'L':
			cie->has_handlers = true;
			cie->handlers_encoding = reader_u8(&data);
			break;
		case 'P':
			/* Only the size of the personality routine's address matters. */
			cfi_read_pointer(section, &data, reader_u8(&data) & (BASE_BITS | FORMAT_BITS), 0);
			break;
		case 'S':
			cie->signal_frame = true;
			break;
		case 'B': /* aarch64: signed with the B key */
		case 'G': /* aarch64: a tagged frame */
			break;
		default:
			/* Its data is of unknown size, so nothing behind it can be read. */
			return !data.failed && !strchr(letters, 'R');
		}
	}
	return !data.failed;
}

static bool parse_cie(const struct cfi_section *section, uint64_t offset, struct cie *cie)
{
	struct entry_header header;

	if (!read_entry_header(section, &offset, &header) || !header.is_cie)
		return false;
	struct reader *body = &header.body;
	uint8_t version = reader_u8(body);
	const char *augmentation = reader_string(body);
	*cie = (struct cie){.address_size = section->encoding.word};
	if (strncmp(augmentation, "eh", 2) == 0) {
		reader_word(body); /* GCC 2's exception table */
		augmentation += 2;
	}
	if (version == 4) {
		cie->address_size = reader_u8(body);
		cie->segment_size = reader_u8(body);
	}
	if ((version != 1 && version != 3 && version != 4) || (cie->address_size != 4 && cie->address_size != 8))
		return false;
	cie->code_alignment = reader_uleb(body);
	cie->data_alignment = reader_sleb(body);
	cie->return_column = version == 1 ? reader_u8(body) : reader_uleb(body);

	struct bytes data = {0};
	cie->has_augmentation_data = *augmentation == 'z';
	if (cie->has_augmentation_data)
		data = reader_bytes(body, reader_uleb(body));
	else if (augmentation[strspn(augmentation, "SBG")])
		return false;
	if (!read_augmentation_data(section, augmentation + cie->has_augmentation_data,
				    reader_of(data, section->encoding), cie))
		return false;
	cie->instructions = reader_bytes(body, reader_left(body));
	return !body->failed;
}

enum cfi_entry cfi_parse_entry(const struct cfi_section *section, uint64_t *offset, struct fde *fde)
{
	struct entry_header header;

	if (!read_entry_header(section, offset, &header))
		return CFI_END;
	if (!header.body.bytes.size)
		return section->is_debug_frame ? CFI_OTHER : CFI_END;
	if (header.is_cie)
		return CFI_OTHER;
	if (!parse_cie(section, header.cie_offset, &fde->cie))
		return CFI_BROKEN;

	struct reader *body = &header.body;
	body->encoding.word = fde->cie.address_size;
	reader_skip(body, fde->cie.segment_size);
	fde->section = section;
	fde->start = cfi_read_pointer(section, body, fde->cie.pointer_encoding, 0);
	fde->end = fde->start + read_number(body, fde->cie.pointer_encoding & FORMAT_BITS);
	fde->augmentation = reader_bytes(body, fde->cie.has_augmentation_data ? reader_uleb(body) : 0);
	fde->instructions = reader_bytes(body, reader_left(body));
	return body->failed || fde->end < fde->start ? CFI_BROKEN : CFI_FDE;
}
