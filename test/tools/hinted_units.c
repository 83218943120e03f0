/* hinted_units FILE NAME|ADDRESS...: prints a line for each, with the sources of the units that the file's indexes
 * give. */
#include "symbolize/dwarf/hints.h"
#include "symbolize/dwarf/references.h"
#include "symbolize/dwarf/unit.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	static struct arena arena;
	struct image *image = argc > 1 ? image_from_file(&arena, open(argv[1], O_RDONLY), argv[1]) : NULL;
	struct die root;

	if (!image)
		errx(2, "usage: hinted_units FILE NAME|ADDRESS...");
	struct debug_file *file = debug_file_open(image, false, NULL);
	for (char **word = argv + 2; *word; word++) {
		struct hinted_units units = hints_units(file, *word);
		const struct indexed_range *range =
			range_index_find(file->arena, hints_ranges(file), strtoull(*word, NULL, 0));
		if (range)
			units = (struct hinted_units){{range->offset}, 1};
		for (size_t i = 0; i < units.count; i++) {
			struct unit *unit = unit_at(file, units.at[i], NULL);
			printf("%s%s", i ? " " : "",
			       unit && die_root(unit, &root) ? die_string(&root, DW_AT_name) : "?");
		}
		putchar('\n');
	}
	return 0;
}
