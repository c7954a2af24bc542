/*
 * Preloaded into a server that was built to count its work.  A backend that
 * receives the query TAKE adds what it has counted since the last one to the
 * file $PATCHBENCH_WORK, and starts again from zero.
 *
 * Work is counted in passes: one for each turn of a loop or call of a
 * function, or a little more, which takes a few nanoseconds.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#define TAKE "--patchbench:take"
#define BINARIES 255
#define FUNCTIONS 65536
#define RECORDS 131072
#define SITE_BITS 15
#define TICK_US 20000
/* Code that does not look for a cancel is given this long past its budget. */
#define PATIENCE_TICKS 75

typedef enum { OF_FUNCTION, OF_SITE, OF_MEMORY_FUNCTIONS, OF_SYSTEM_CALLS, WAL_BYTES, TEMP_BLOCKS, WRITES } Kind;

/* As in work-counter.ts. */
static struct
{
	uint64_t	budget;			/* in passes, from one TAKE to the next */
	uint64_t	isOver;
	uint64_t	recordCount;
	uint64_t	spare[7];
	struct { char name[64]; uint64_t first, count; } binaries[BINARIES];
	struct { uint32_t address, count; } counters[FUNCTIONS];
	struct { double kind, index, count, constant; } records[RECORDS];
}		   *shared;

/* Weak, because the programs that start the server load this too. */
#define SERVERS extern __attribute__((weak))
SERVERS volatile sig_atomic_t InterruptPending, QueryCancelPending;
SERVERS struct { uint64_t records, images, bytes; } pgWalUsage;
SERVERS struct { struct { uint64_t hit, read, dirtied, written; } shared, local; uint64_t tempRead, tempWritten; } pgBufferUsage;

static uintptr_t loadedAt[BINARIES];
static uint64_t inMemoryFunctions, inSystemCalls;
static volatile int isTaking, isBackend, ticksOver;

/* For a block, its passes.  For a comparison, the largest value that it has met. */
static struct Site { uintptr_t at; uint64_t count, constant; } sites[1 << SITE_BITS], *used[1 << (SITE_BITS - 1)];
static size_t usedCount;

static inline struct Site *
siteAt(void *at)
{
	static struct Site overflow;
	size_t		slot = (uint64_t) at * 0x9e3779b97f4a7c15 >> (64 - SITE_BITS);

	for (; sites[slot].at != (uintptr_t) at; slot = (slot + 1) % (1 << SITE_BITS))
	{
		if (sites[slot].at != 0)
			continue;
		if (usedCount == sizeof(used) / sizeof(*used))
			return &overflow;
		sites[slot].at = (uintptr_t) at;
		return used[usedCount++] = &sites[slot];
	}
	return &sites[slot];
}

void
patchbench_block(void *at)
{
	siteAt(at)->count++;
}

void
patchbench_compare(void *at, uint64_t constant, uint64_t value)
{
	struct Site *site = siteAt(at);

	site->constant = constant;
	if (value > site->count)
		site->count = value;
}

/* The C library is not compiled to count, so what it is asked for is weighed. */
#define WEIGHED(Type, name, parameters, arguments, total, passes) \
	Type name parameters \
	{ \
		static Type (*real) parameters; \
		Type		result; \
		if (!real) \
			real = (Type (*) parameters) dlsym(RTLD_NEXT, #name); \
		result = real arguments; \
		total += (passes); \
		return result; \
	}
#define ON_MEMORY(Type, name, parameters, arguments, bytes) \
	WEIGHED(Type, name, parameters, arguments, inMemoryFunctions, 1 + (bytes) / 48)
#define SYSTEM_CALL(Type, name, parameters, arguments, bytes) \
	WEIGHED(Type, name, parameters, arguments, inSystemCalls, 150 + (bytes) / 16)
#define MOVED (result > 0 ? result : 0)

ON_MEMORY(void *, memcpy, (void *to, const void *from, size_t size), (to, from, size), size)
ON_MEMORY(void *, memmove, (void *to, const void *from, size_t size), (to, from, size), size)
ON_MEMORY(void *, memset, (void *to, int byte, size_t size), (to, byte, size), size / 2)
ON_MEMORY(int, memcmp, (const void *a, const void *b, size_t size), (a, b, size), result ? 0 : size)
ON_MEMORY(size_t, strlen, (const char *text), (text), result / 2)
ON_MEMORY(int, strcmp, (const char *a, const char *b), (a, b), 0)
SYSTEM_CALL(ssize_t, pread64, (int fd, void *to, size_t size, off64_t at), (fd, to, size, at), MOVED)
SYSTEM_CALL(ssize_t, pwrite64, (int fd, const void *from, size_t size, off64_t at), (fd, from, size, at), MOVED)
SYSTEM_CALL(ssize_t, preadv64, (int fd, const struct iovec *to, int count, off64_t at), (fd, to, count, at), MOVED)
SYSTEM_CALL(ssize_t, pwritev64, (int fd, const struct iovec *from, int count, off64_t at), (fd, from, count, at), MOVED)
SYSTEM_CALL(ssize_t, send, (int fd, const void *from, size_t size, int flags), (fd, from, size, flags), 16000)
SYSTEM_CALL(off64_t, lseek64, (int fd, off64_t by, int whence), (fd, by, whence), 0)
SYSTEM_CALL(int, close, (int fd), (fd), 16000)

/* Or the work of a statement would depend on whether a second has passed, and statistics are due. */
int
gettimeofday(struct timeval *restrict now, void *restrict zone)
{
	static int64_t us = 1700000000000000;
	struct timespec real;

	(void) zone;
	clock_gettime(CLOCK_REALTIME, &real);
	us += isBackend;
	*now = isBackend ? (struct timeval) {us / 1000000, us % 1000000} : (struct timeval) {real.tv_sec, real.tv_nsec / 1000};
	return 0;
}

static void
record(Kind kind, uint64_t index, uint64_t count, uint64_t constant)
{
	uint64_t	at = count ? shared->recordCount++ : RECORDS;

	if (at < RECORDS)
		shared->records[at] = (typeof(shared->records[0])) {kind, index, count, constant};
}

static int
noteBinary(struct dl_phdr_info *binary, size_t size, void *unused)
{
	const char *slash = strrchr(binary->dlpi_name, '/');
	const char *name = slash ? slash + 1 : binary->dlpi_name[0] ? binary->dlpi_name : "postgres";

	(void) size, (void) unused;
	for (int b = 0; b < BINARIES && shared->binaries[b].name[0]; b++)
		if (strncmp(name, shared->binaries[b].name, sizeof(shared->binaries[b].name)) == 0)
			loadedAt[b] = binary->dlpi_addr;
	return 0;
}

typedef enum { ADD_UP, FORGET, REPORT } Use;

static uint64_t
goThroughFunctions(Use use)
{
	uint64_t	total = 0;

	for (int b = 0; b < BINARIES; b++)
	{
		for (uint64_t f = shared->binaries[b].first; loadedAt[b] && f < shared->binaries[b].first + shared->binaries[b].count; f++)
		{
			uint64_t   *counters = (uint64_t *) (loadedAt[b] + shared->counters[f].address);
			uint64_t	passes = 0;

			for (uint32_t c = 0; c < shared->counters[f].count; c++)
				passes += counters[c];
			total += passes;
			if (passes && use != ADD_UP)
				explicit_bzero(counters, shared->counters[f].count * sizeof(*counters));
			if (use == REPORT)
				record(OF_FUNCTION, f, passes, 0);
		}
	}
	return total;
}

static void
take(Use use)
{
	static uint64_t earlier[3];
	uint64_t	totals[] = {pgWalUsage.bytes, pgBufferUsage.tempWritten, pgBufferUsage.shared.written + pgBufferUsage.local.written};

	isTaking = 1;
	dl_iterate_phdr(noteBinary, NULL);
	goThroughFunctions(use);
	for (; usedCount > 0; *used[--usedCount] = (struct Site) {0})
	{
		struct Site *site = used[usedCount - 1];
		int			within = 0;

		for (int b = 0; b < BINARIES; b++)
			if (loadedAt[b] <= site->at && loadedAt[b] > loadedAt[within])
				within = b;
		if (use == REPORT)
			record(OF_SITE, ((uint64_t) within << 32) + site->at - loadedAt[within], site->count, site->constant);
	}
	if (use == REPORT)
	{
		record(OF_MEMORY_FUNCTIONS, 0, inMemoryFunctions, 0);
		record(OF_SYSTEM_CALLS, 0, inSystemCalls, 0);
	}
	for (int t = 0; t < 3 && use == REPORT; earlier[t] = totals[t], t++)
		record(WAL_BYTES + t, 0, totals[t] - earlier[t], 0);
	inMemoryFunctions = inSystemCalls = ticksOver = isTaking = 0;
}

static void
holdToBudget(int number)
{
	(void) number;
	if (isTaking || goThroughFunctions(ADD_UP) + inMemoryFunctions + inSystemCalls <= shared->budget)
		return;
	shared->isOver = QueryCancelPending = InterruptPending = 1;
	if (++ticksOver > PATIENCE_TICKS)
		_exit(2);
}

ssize_t
recv(int fd, void *buffer, size_t size, int flags)
{
	ssize_t		length = recvfrom(fd, buffer, size, flags, NULL, NULL);

	/* A query's text comes after its type and its length. */
	if (!shared || length != 5 + sizeof(TAKE) || strncmp((char *) buffer + 5, TAKE, sizeof(TAKE)) != 0)
		return length;
	if (!isBackend)
	{
		sigaction(SIGPROF, &(struct sigaction) {.sa_handler = holdToBudget, .sa_flags = SA_RESTART}, NULL);
		setitimer(ITIMER_PROF, &(struct itimerval) {{0, TICK_US}, {0, TICK_US}}, NULL);
	}
	isBackend = 1;
	take(REPORT);
	return length;
}

static void
beforeFork(void)
{
	take(FORGET);
}

__attribute__((constructor)) static void
install(void)
{
	int			fd = &InterruptPending && getenv("PATCHBENCH_WORK") ? open(getenv("PATCHBENCH_WORK"), O_RDWR) : -1;

	if (fd < 0)
		return;
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (shared == MAP_FAILED)
		_exit(1);
	pthread_atfork(beforeFork, NULL, NULL);
}
