#include "cause/bus_error.h"

#include "base/text.h"
#include "locate/files.h"
#include "process/signals.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	HUGE_PAGE_SIZE = 2 << 20
};

/* As the file is now, which need not be how the process found it. */
static struct report_number size_of_file(const struct process *process, const char *path)
{
	int descriptor = process->locator ? files_open(files_of(process), FILES_TARGET, path) : -1;
	struct report_number size = {0};
	struct stat status;

	if (descriptor < 0)
		return size;
	if (fstat(descriptor, &status) == 0)
		size = report_known((uint64_t)status.st_size);
	close(descriptor);
	return size;
}

/* Whether the access may have needed room that the file's system did not have. A write to a hole does, and in memory
 * even a read. The kernel's own files for shared memory have no limit, unless they are made of huge pages. */
static bool may_need_room(const struct fault *fault, const struct mapping *mapping)
{
	const char *path = mapping->path, *access = fault->crash->access;

	if (text_begins_with(path, "/memfd:") || text_begins_with(path, "/SYSV") || text_begins_with(path, "/dev/zero"))
		return (mapping->start | mapping->end) % HUGE_PAGE_SIZE == 0;
	if (text_begins_with(path, "/dev/shm/") || text_begins_with(path, "/dev/hugepages/"))
		return true;
	return !mapping->module && (access ? strcmp(access, "write") == 0 : (mapping->flags & PF_W) != 0);
}

static struct finding judge_file(const struct fault *fault, const struct mapping *mapping, uint64_t address)
{
	uint64_t offset = mapping->file_offset + (address - mapping->start);

	if (text_begins_with(mapping->path, "/anon_hugepage"))
		return fault_conclude(fault, "unknown", "out-of-memory", "no huge page was free for 0x%" PRIx64,
				      address);
	if (may_need_room(fault, mapping)) {
		struct report_number size = size_of_file(fault->process, mapping->path);
		if (!size.known || size.value > offset) {
			struct finding finding =
				fault_conclude(fault, "unknown", "no-file-page",
					       "no page for %s, at offset %" PRIu64 ",", mapping->path, offset);
			finding.details = size.known
						  ? "the file is long enough now, so its file system may have been full"
						  : "the file was too short, or its file system was full";
			return finding;
		}
	}
	return fault_conclude(fault, "file-truncated", NULL, "access past the end of %s, at offset %" PRIu64 ",",
			      mapping->path, offset);
}

struct finding bus_error_judge(const struct fault *fault, uint64_t address)
{
	const struct mapping *mapping = mapping_at(fault->process, address);
	int32_t code = fault->incident->signal.code;

	if (code == CODE_BUS_ADRALN)
		return fault_conclude(fault, "bad-address", "misaligned", "misaligned access at 0x%" PRIx64, address);
	if (code == CODE_BUS_ADRERR && mapping && mapping->path)
		return judge_file(fault, mapping, address);
	if (code != CODE_BUS_MCEERR_AR && code != CODE_BUS_MCEERR_AO)
		return fault_conclude(fault, "unknown", NULL, "bus error at 0x%" PRIx64, address);

	struct finding finding =
		fault_conclude(fault, "unknown", "hardware-error", "memory hardware error at 0x%" PRIx64, address);
	/* That one was found in the background, and not by an access. */
	if (code == CODE_BUS_MCEERR_AO) {
		finding.blamed = NULL;
		fault->crash->instruction = fault->crash->access = NULL;
	}
	return finding;
}
