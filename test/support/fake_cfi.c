#include "test/support/fake_cfi.h"

static size_t begin_entry(struct blob *section, const struct fake_cie *cie)
{
	size_t start = section->bytes.count;

	blob_uint(section, UINT32_MAX, 4);
	if (cie->wide)
		blob_uint(section, 0, 8);
	return start;
}

static size_t id_size(const struct fake_cie *cie)
{
	return cie->wide && cie->debug_frame ? 8 : 4;
}

void fake_cfi_end(struct blob *section, const struct fake_cie *cie, size_t start)
{
	size_t field = cie->wide ? start + 4 : start, size = cie->wide ? 8 : 4;

	blob_set(section, field, section->bytes.count - field - size, size);
}

void fake_cfi_cie(struct blob *section, struct fake_cie *cie)
{
	cie->offset = begin_entry(section, cie);
	blob_uint(section, cie->debug_frame ? UINT64_MAX : 0, id_size(cie));
	blob_uint(section, cie->version, 1);
	blob_string(section, cie->augmentation ? cie->augmentation : "");
	if (cie->version == 4)
		BLOB_BYTES(section, section->encoding.word, 0);
	BLOB_BYTES(section, 1, 0x78, 16);
	if (cie->augmentation && *cie->augmentation == 'z') {
		blob_uleb(section, cie->augmentation_data.size);
		blob_add(section, cie->augmentation_data.data, cie->augmentation_data.size);
	}
	blob_add(section, cie->instructions.data, cie->instructions.size);
	fake_cfi_end(section, cie, cie->offset);
}

size_t fake_cfi_begin_fde(struct blob *section, const struct fake_cie *cie)
{
	size_t start = begin_entry(section, cie);

	blob_uint(section, cie->debug_frame ? cie->offset : section->bytes.count - cie->offset, id_size(cie));
	return start;
}

void fake_cfi_fde(struct blob *section, const struct fake_cie *cie, uint64_t start, uint64_t size,
		  struct bytes instructions)
{
	size_t entry = fake_cfi_begin_fde(section, cie);

	blob_word(section, start);
	blob_word(section, size);
	if (cie->augmentation && *cie->augmentation == 'z')
		blob_uleb(section, 0);
	blob_add(section, instructions.data, instructions.size);
	fake_cfi_end(section, cie, entry);
}
