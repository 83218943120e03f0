#include "arch/syscall.h"

#include "arch/arch.h"

enum {
	FIRST_SHARED = 424, /* from here on, a new call has one number on all architectures */
	END_OF_SHARED = 512,
	MAX_INSTRUCTION_SIZE = 4,

	/* The results of an interrupted call. The kernel hides the high ones from the process. */
	ERROR_INTERRUPTED = 4,
	ERROR_RESTART_FIRST = 512,
	ERROR_RESTART_LAST = 516,
};

static const char shared_names[] =
#include "arch/syscalls_shared.inc"
	;

static const char *name_at(const char *names, size_t size, uint64_t index)
{
	const char *name = names;

	for (; index && name < names + size; index--)
		name += strlen(name) + 1;
	return name < names + size && *name ? name : NULL;
}

const char *syscall_name(const struct process *process, uint64_t number)
{
	const struct syscall_abi *abi = process->machine ? arch_of(process)->syscalls : NULL;

	if (!abi || (number & abi->number_flag) != abi->number_flag || number < abi->first_number)
		return NULL;
	number -= abi->number_flag + abi->first_number;
	if (number >= FIRST_SHARED && number < END_OF_SHARED)
		return name_at(shared_names, sizeof shared_names, number - FIRST_SHARED);
	return name_at(abi->names, abi->names_size, number);
}

unsigned syscall_argument_count(const char *name)
{
	static const char *const by_count[SYSCALL_ABI_ARGUMENTS] = {
		" pause restart_syscall sched_yield sync vfork ",
		" close exit exit_group fdatasync fsync syncfs ",
		" flock nanosleep rt_sigsuspend socketcall ",
		" accept connect fcntl fcntl64 getrandom ioctl open poll read readv recvmsg semop sendmsg waitpid "
		"write "
		"writev ",
		" accept4 clock_nanosleep clock_nanosleep_time64 epoll_wait msgsnd openat recv rt_sigtimedwait "
		"rt_sigtimedwait_time64 semtimedop send sendfile sendmmsg wait4 ",
		" _newselect futex_waitv io_getevents mq_timedreceive mq_timedsend msgrcv ppoll ppoll_time64 recvmmsg "
		"select waitid ",
	};
	size_t length = name ? strlen(name) : 0;

	for (unsigned count = 0; length && count < SYSCALL_ABI_ARGUMENTS; count++)
		for (const char *at = by_count[count]; (at = strstr(at, name)); at++)
			if (at[-1] == ' ' && at[length] == ' ')
				return count;
	return SYSCALL_ABI_ARGUMENTS;
}

static bool is_by_instruction(struct process *process, const struct syscall_abi *abi, uint64_t pc, bool behind)
{
	uint8_t code[MAX_INSTRUCTION_SIZE];

	for (const struct syscall_instruction *known = abi->instructions; known->code; known++)
		if (memory_read_some(process, pc - (behind ? known->size : 0), code, known->size) == known->size &&
		    memcmp(code, known->code, known->size) == 0)
			return true;
	return false;
}

static bool is_interruption(int64_t result)
{
	return result == -ERROR_INTERRUPTED || (result <= -ERROR_RESTART_FIRST && result >= -ERROR_RESTART_LAST);
}

bool syscall_of_thread(struct process *process, const struct thread *thread, const struct registers *registers,
		       struct blocked_call *call)
{
	const struct syscall_abi *abi = process->machine ? arch_of(process)->syscalls : NULL;

	if (!abi)
		return false;
	uint64_t number = (uint64_t)syscall_register(process, thread, abi->number), entered_number = number;
	int64_t result = syscall_register(process, thread, abi->result);
	bool interrupted = abi->was_entered
				   ? abi->was_entered(process, thread, registers->pc, &entered_number, &result) &&
					     is_interruption(result)
				   : is_interruption(result) && is_by_instruction(process, abi, registers->pc, true);
	if (!interrupted && !is_by_instruction(process, abi, registers->pc, false))
		return false;

	bool first_replaced = interrupted && abi->args[0] == abi->result;
	uint64_t mask = process->encoding.word == 4 ? UINT32_MAX : UINT64_MAX;
	*call = (struct blocked_call){.number = (uint32_t)(interrupted ? entered_number : number),
				      .lost = first_replaced && !abi->first_saved};
	for (unsigned i = call->lost; i < SYSCALL_ABI_ARGUMENTS; i++) {
		unsigned index = i == 0 && first_replaced ? abi->first_saved : abi->args[i];
		call->args[i] = (uint64_t)syscall_register(process, thread, index) & mask;
	}
	if (abi->mend)
		abi->mend(process, thread, interrupted ? result : 0, call);
	return true;
}
