// hangs WAY [stay]: threads that wait through C++'s types, or in a way that only looks like a hang. Prints "ROLE TID".
#include "asleep.h"

#include <condition_variable>
#include <csignal>
#include <linux/futex.h>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <sys/syscall.h>
#include <thread>

namespace shop
{
std::mutex queue_lock, other_lock;
std::shared_mutex prices;
std::condition_variable filled;
} // namespace shop

template <typename Work> static void start(const char *role, Work work)
{
	static volatile int tid;

	tid = 0;
	std::thread([work] {
		tid = gettid();
		work();
	}).detach();
	await_sleep(&tid);
	dprintf(STDOUT_FILENO, "%s %d\n", role, tid);
}

NOINLINE void slow_holder()
{
	int ends[2];
	char byte;
	std::lock_guard<std::mutex> guard(shop::queue_lock);

	if (pipe(ends) == 0)
		KEEP(read(ends[0], &byte, 1));
}

NOINLINE int settings()
{
	static int loaded = pause();
	return loaded;
}

static void types()
{
	shop::prices.lock_shared();
	start("writer", [] { shop::prices.lock(); });
	start("consumer", [] {
		std::unique_lock<std::mutex> lock(shop::other_lock);
		shop::filled.wait(lock, [] { return false; });
	});
	start("loader", settings);
	start("reader", settings);
}

// Read from the number before it, each condition would pass for one of another layout.
static void counted()
{
	static struct {
		uint64_t count;
		std::condition_variable filled;
	} shelves[8];

	for (auto &shelf : shelves) {
		shelf.count = 4 + (&shelf - shelves);
		start("consumer", [&shelf] {
			std::unique_lock<std::mutex> lock(shop::other_lock);
			dprintf(STDOUT_FILENO, "condition %p\n", static_cast<void *>(&shelf.filled));
			shelf.filled.wait(lock, [] { return false; });
		});
	}
}

// The program's own futex, before words that would pass for a mutex which the waiter holds.
static void own_futex()
{
	static int words[10] = {2, 0, 0, 1};

	words[2] = gettid();
	syscall(SYS_futex, words, FUTEX_WAIT_PRIVATE, 2, nullptr);
}

NOINLINE void relock()
{
	shop::queue_lock.lock();
	shop::queue_lock.lock(); /* @relock */
	KEEP(0);
}

NOINLINE void relock_other()
{
	shop::other_lock.lock();
	shop::other_lock.lock();
	KEEP(0);
}

int main(int, char **argv)
{
	std::string way = argv[1];

	if (way == "queue") {
		start("holder", slow_holder);
		for (int i = 0; i < 20; i++)
			start("clerk", [] { shop::queue_lock.lock(); });
	} else if (way == "types") {
		types();
	} else if (way == "counted") {
		counted();
	} else if (way == "own-futex") {
		start("waiter", own_futex);
	} else if (way == "relock") {
		start("waiter", relock);
	} else if (way == "relock-elsewhere") {
		start("waiter", relock);
		std::thread([] { raise(SIGQUIT); }).join();
	} else if (way == "other-relock") {
		start("waiter", relock_other);
	} else if (way == "abandoned") {
		std::thread([] { shop::queue_lock.lock(); }).join();
		start("waiter", [] { shop::queue_lock.lock(); });
	} else if (way == "timed") {
		start("waiter", [] {
			static std::timed_mutex lock;
			lock.lock();
			KEEP(lock.try_lock_for(std::chrono::hours(1)));
		});
	} else if (way == "exit") {
		atexit([] { pause(); });
		start("leaver", [] { exit(0); });
		*null_pointer = 1;
	}
	if (argv[2])
		pause();
	raise(SIGQUIT);
}
