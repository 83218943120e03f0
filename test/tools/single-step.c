/* single-step PROGRAM: runs an x86_64 program up to its breakpoint, and from there one instruction at a time. At each
 * instruction of the program that runs for the first time, and now and then in a library, it takes a core, walks that,
 * and compares the stack with the calls that it has seen begin and end.
 *
 * Prints each difference, and then the number of cores and of those whose stack was true. */
#include "test/support/fake_core.h"
#include "unwind/walk.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	/* Words of NT_PRSTATUS. */
	PC = 16,
	SP = 19,
	STATUS_WORDS = 27,

	MAX_CALL_SIZE = 8,
	LIBRARY_STRIDE = 200,
	MAX_AUXV_SIZE = 1024,
	MAX_READ_ONLY_SIZE = 16384,
};

struct call {
	uint64_t return_address, slot;
};

struct tracee {
	struct arena arena;
	char *path;
	pid_t pid;
	int memory;
	uint64_t registers[STATUS_WORDS];
	uint64_t start, end;    /* of the program's own code */
	VEC(struct call) calls; /* in progress, the outermost first */
	struct map visited;
	unsigned cores, true_stacks;
};

static FILE *open_proc(const struct tracee *tracee, struct arena *arena, const char *name)
{
	FILE *file = fopen(arena_printf(arena, "/proc/%d/%s", tracee->pid, name), "re");

	if (!file)
		err(2, "%s", name);
	return file;
}

/* About as the kernel would: what has no file, what the process can write, each file's first page, and the small
 * read-only mappings, among which are those that the dynamic linker wrote to. */
static void add_mapping(struct tracee *tracee, struct fake_core *fake, const char *line)
{
	char *rest;
	uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
	uint32_t flags = (rest[1] == 'r' ? PF_R : 0) | (rest[2] == 'w' ? PF_W : 0) | (rest[3] == 'x' ? PF_X : 0);
	uint64_t offset = strtoull(rest + 5, &rest, 16);
	const char *path = strchr(rest, '/');
	struct blob *contents = fake_core_map(fake, start, end - start, flags);
	size_t size = !path || !(flags & PF_X) ? (size_t)(end - start) : 0;

	if (path && !(flags & PF_W) && size > MAX_READ_ONLY_SIZE)
		size = offset ? 0 : MEMORY_PAGE_SIZE;
	contents->bytes.at = arena_resize(fake->arena, NULL, size, 1);
	ssize_t got = pread(tracee->memory, contents->bytes.at, size, (off_t)start);
	contents->bytes.count = contents->bytes.room = got < 0 ? 0 : (size_t)got;
	if (path)
		fake_core_file(fake, start, end, offset, arena_string(fake->arena, path, strcspn(path, "\n")));
}

static struct process *take_core(struct tracee *tracee, struct arena *arena)
{
	struct fake_core *fake = fake_core_x86_64(arena);
	FILE *auxv = open_proc(tracee, arena, "auxv"), *maps = open_proc(tracee, arena, "maps");
	uint8_t vector[MAX_AUXV_SIZE];
	char line[BUFSIZ];

	fake_core_raw_thread(fake, tracee->pid, SIGTRAP,
			     (struct bytes){(uint8_t *)tracee->registers, sizeof tracee->registers});
	fake_core_note(fake, NT_AUXV, (struct bytes){vector, fread(vector, 1, sizeof vector, auxv)});
	while (fgets(line, sizeof line, maps))
		add_mapping(tracee, fake, line);
	fclose(auxv);
	fclose(maps);
	struct process *process = fake_core_open(fake);
	if (!process || !process->executable)
		errx(2, "the core has no executable: %s", fake->error.text);
	tracee->start = process->executable->start;
	tracee->end = process->executable->end;
	return process;
}

static bool is_own(const struct tracee *tracee, uint64_t address)
{
	return address >= tracee->start && address < tracee->end;
}

/* What is wrong with the stack, or NULL. */
static const char *fault_of(const struct tracee *tracee, const struct stack *stack)
{
	size_t depth = tracee->calls.count;

	if (!stack->complete || stack->frames.count <= depth + 1)
		return stack->end;
	for (size_t i = 1; i <= depth + 1; i++) {
		const struct frame *frame = &stack->frames.at[i];
		if (i <= depth && (frame->pc != tracee->calls.at[depth - i].return_address ||
				   frame->sp != tracee->calls.at[depth - i].slot + 8))
			return "a frame is not the true one";
		if (is_own(tracee, frame[-1].pc) && frame->method != METHOD_CODE_ANALYSIS)
			return "a frame was left by another method";
	}
	return NULL;
}

static void check_stack(struct tracee *tracee)
{
	struct arena arena = {.escape = tracee->arena.escape};
	struct process *process = take_core(tracee, &arena);
	struct stack stack =
		walk_thread(walker_open(process, &(struct walk_options){.methods = METHODS_ALL}), process->threads.at);
	const char *fault = fault_of(tracee, &stack);

	tracee->cores++;
	tracee->true_stacks += !fault;
	if (fault)
		printf("at 0x%" PRIx64 ": %s\n", tracee->registers[PC] - process->executable->bias, fault);
	arena_free(&arena);
}

/* False once the program has ended. */
static bool wait_for_stop(struct tracee *tracee)
{
	struct iovec registers = {tracee->registers, sizeof tracee->registers};
	int status;

	if (waitpid(tracee->pid, &status, 0) < 0)
		err(2, "waitpid");
	if (WIFEXITED(status) && !WEXITSTATUS(status))
		return false;
	if (!WIFSTOPPED(status) || WSTOPSIG(status) != SIGTRAP ||
	    ptrace(PTRACE_GETREGSET, tracee->pid, NT_PRSTATUS, &registers))
		errx(2, "%s: wait status 0x%x", tracee->path, status);
	return true;
}

/* A call is known without decoding it: it pushes an address just behind itself, and goes elsewhere. */
static bool step(struct tracee *tracee)
{
	uint64_t pc = tracee->registers[PC], sp = tracee->registers[SP], top;

	ptrace(PTRACE_SINGLESTEP, tracee->pid, NULL, NULL);
	if (!wait_for_stop(tracee))
		return false;
	while (tracee->calls.count && vec_last(&tracee->calls)->slot < tracee->registers[SP])
		tracee->calls.count--;
	if (tracee->registers[SP] == sp - 8 && pread(tracee->memory, &top, sizeof top, (off_t)sp - 8) == sizeof top &&
	    top - pc <= MAX_CALL_SIZE && top != tracee->registers[PC])
		vec_push(&tracee->arena, &tracee->calls, (struct call){top, sp - 8});
	return true;
}

static void trace(void *data)
{
	struct tracee *tracee = data;
	unsigned steps_in_libraries = 0;

	tracee->pid = fork();
	if (!tracee->pid) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execl(tracee->path, tracee->path, NULL);
		_exit(1);
	}
	if (!wait_for_stop(tracee) || ptrace(PTRACE_SETOPTIONS, tracee->pid, NULL, PTRACE_O_EXITKILL) ||
	    ptrace(PTRACE_CONT, tracee->pid, NULL, NULL) || !wait_for_stop(tracee))
		errx(2, "%s has no breakpoint", tracee->path);
	tracee->memory = open(arena_printf(&tracee->arena, "/proc/%d/mem", tracee->pid), O_RDONLY | O_CLOEXEC);
	arena_defer_close(&tracee->arena, tracee->memory);
	do {
		uint64_t pc = tracee->registers[PC];
		if (is_own(tracee, pc) ? !map_get(&tracee->visited, pc) : steps_in_libraries++ % LIBRARY_STRIDE == 0)
			check_stack(tracee);
		map_put(&tracee->arena, &tracee->visited, pc, tracee);
	} while (step(tracee));
}

int main(int count, char **arguments)
{
	struct tracee tracee = {.path = arguments[1]};

	if (count != 2)
		errx(2, "usage: single-step PROGRAM");
	if (!arena_run(&tracee.arena, trace, &tracee))
		errx(2, "out of memory");
	printf("%u cores, %u true stacks\n", tracee.cores, tracee.true_stacks);
	arena_free(&tracee.arena);
	return tracee.cores != tracee.true_stacks;
}
