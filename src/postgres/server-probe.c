/*
 * Preloaded into a server, to read what it does not report by itself: the
 * time in the planner and in the executor, and each process's peak of
 * allocated memory.  They go into the file that is open as descriptor 3.
 *
 * One build of this serves every version, so it includes none of the server's
 * headers.  The hooks' arguments differ between versions, but all are integers
 * or pointers, and handing on more of those than there are does no harm.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define READINGS_FD 3
#define PEAKS 504
/* Another process's turn on the core lasts longer than this. */
#define SHORTEST_TURN_NS 200000

typedef enum { OUTSIDE, PLANNING, EXECUTING } Stage;
typedef enum { UNPINNED, IN_TURN, AT_ONCE } Sharing;

/* As in probe.ts. */
static struct
{
	int64_t		isLoaded;
	int64_t		seedsStatements;	/* if set, ANALYZE and the like draw the same numbers each time */
	int64_t		sharing;		/* on a pinned core, time spent waiting for it is left out */
	int64_t		timedPid;		/* if set, no other process's time counts */
	int64_t		ignoredPid;		/* that of our own recorder */
	int64_t		spentNs[3];		/* by Stage */
	int64_t		peakBytes[PEAKS];	/* of any backend, then of each parallel worker */
}		   *readings;

/* Weak, because the programs that start the server, and that it starts, load this too. */
#define SERVERS extern __attribute__((weak))
SERVERS int ParallelWorkerNumber;
SERVERS char pg_global_prng_state[];
SERVERS void pg_prng_seed(void *, uint64_t);
SERVERS sigjmp_buf *PG_exception_stack;
SERVERS void pg_re_throw(void) __attribute__((noreturn));

static pid_t backendPid;		/* once this process has planned or executed */
static int64_t allocatedBytes;

static void
addAllocated(int64_t bytes)
{
	allocatedBytes += bytes;
	if (readings && (backendPid || ParallelWorkerNumber >= 0) && ParallelWorkerNumber + 1 < PEAKS &&
		(!backendPid || backendPid != readings->ignoredPid))
	{
		int64_t    *peak = &readings->peakBytes[ParallelWorkerNumber + 1];

		if (*peak < allocatedBytes)
			*peak = allocatedBytes;
	}
}

static void *
counted(void *block)
{
	addAllocated(malloc_usable_size(block));
	return block;
}

extern void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t),
		   *__libc_memalign(size_t, size_t), __libc_free(void *);

void *malloc(size_t size) { return counted(__libc_malloc(size)); }
void *calloc(size_t count, size_t size) { return counted(__libc_calloc(count, size)); }
void *aligned_alloc(size_t alignment, size_t size) { return counted(__libc_memalign(alignment, size)); }

int
posix_memalign(void **block, size_t alignment, size_t size)
{
	return (*block = aligned_alloc(alignment, size)) ? 0 : ENOMEM;
}

void *
realloc(void *old, size_t size)
{
	int64_t		oldBytes = malloc_usable_size(old);
	void	   *block = __libc_realloc(old, size);

	if (block || size == 0)
		allocatedBytes -= oldBytes;
	return counted(block);
}

void
free(void *block)
{
	allocatedBytes -= malloc_usable_size(block);
	__libc_free(block);
}

/* The time that this process has waited for a core since the last call. */
static int64_t
newlyQueuedNs(void)
{
	static int	fd;
	static int64_t totalNs;
	int64_t		earlierNs = totalNs;
	char		text[80] = "";

	if (!fd)
		fd = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);
	if (pread(fd, text, sizeof(text) - 1, 0) > 0)
		sscanf(text, "%*u %ld", &totalNs);
	return totalNs - earlierNs;
}

static int64_t
clockNs(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* The time since the last call, less any of it that another process had our pinned core. */
static int64_t
lapNs(int isOutermost)
{
	static int64_t sinceNs, askedNs;
	int64_t		nowNs = clockNs();
	int64_t		queuedNs = 0;
	int64_t		ns;
	int			isExact = readings->sharing == AT_ONCE && isOutermost;

	/* Asking takes a system call, too much for each stage of a short statement. */
	if (isExact || (readings->sharing != UNPINNED && nowNs - askedNs > SHORTEST_TURN_NS))
	{
		/* Again if the core was lost meanwhile, or that wait might be taken from the wrong stage. */
		for (int tries = 0; tries == 0 || (tries < 3 && nowNs - askedNs > SHORTEST_TURN_NS); tries++)
		{
			askedNs = nowNs;
			queuedNs += newlyQueuedNs();
			nowNs = clockNs();
		}
	}
	ns = nowNs - sinceNs;
	sinceNs = nowNs;
	/* Less than a turn may be from before this lap, when the backend waited for its own client. */
	return isExact || (ns > SHORTEST_TURN_NS && queuedNs > SHORTEST_TURN_NS) ? ns - queuedNs : ns;
}

static Stage stage;

static void
enter(Stage next)
{
	int64_t		ns = lapNs(stage == OUTSIDE || next == OUTSIDE);

	if (!backendPid)
		backendPid = getpid();
	if (stage != OUTSIDE && ns > 0 && backendPid != readings->ignoredPid &&
		(!readings->timedPid || readings->timedPid == backendPid))
		__atomic_fetch_add(&readings->spentNs[stage], ns, __ATOMIC_RELAXED);
	if (readings->seedsStatements && stage == OUTSIDE)
		pg_prng_seed(pg_global_prng_state, 1);
	stage = next;
	addAllocated(0);
}

#define PARAMETERS void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j
typedef void *Hook(PARAMETERS);

/* As with PG_FINALLY, the stage ends even if an error jumps out of it. */
static void *
within(Stage inner, Hook *work, PARAMETERS)
{
	Stage		outer = stage;
	sigjmp_buf *outerHandler = PG_exception_stack;
	sigjmp_buf	handler;
	void	   *result;

	if (sigsetjmp(handler, 0))
	{
		PG_exception_stack = outerHandler;
		enter(outer);
		pg_re_throw();
	}
	PG_exception_stack = &handler;
	enter(inner);
	result = work(a, b, c, d, e, f, g, h, i, j);
	enter(outer);
	PG_exception_stack = outerHandler;
	return result;
}

/* What the planner executes is planning, and a worker's time passes within its leader's. */
#define TIME_AS(Name, STAGE) \
	SERVERS Hook *Name##_hook, standard_##Name; \
	static void *timed_##Name(PARAMETERS) \
	{ \
		if (stage == STAGE || stage == PLANNING || ParallelWorkerNumber >= 0) \
			return standard_##Name(a, b, c, d, e, f, g, h, i, j); \
		return within(STAGE, standard_##Name, a, b, c, d, e, f, g, h, i, j); \
	}

TIME_AS(planner, PLANNING)
TIME_AS(ExecutorStart, EXECUTING)
TIME_AS(ExecutorRun, EXECUTING)
TIME_AS(ExecutorFinish, EXECUTING)
TIME_AS(ExecutorEnd, EXECUTING)
TIME_AS(ProcessUtility, EXECUTING)

__attribute__((constructor)) static void
install(void)
{
	if (!&planner_hook)
		return;
	unsetenv("LD_PRELOAD");
	readings = mmap(NULL, sizeof(*readings), PROT_READ | PROT_WRITE, MAP_SHARED, READINGS_FD, 0);
	if (readings == MAP_FAILED)
	{
		readings = NULL;
		perror("FATAL:  Patchbench's probe cannot map its file");
		_exit(1);
	}
	close(READINGS_FD);
	readings->isLoaded = 1;
	planner_hook = timed_planner;
	ExecutorStart_hook = timed_ExecutorStart;
	ExecutorRun_hook = timed_ExecutorRun;
	ExecutorFinish_hook = timed_ExecutorFinish;
	ExecutorEnd_hook = timed_ExecutorEnd;
	ProcessUtility_hook = timed_ProcessUtility;
}
