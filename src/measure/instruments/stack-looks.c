/*
 * Preloaded into a server.  Between one signal 50 and the next, each process
 * looks at its own stack every $PATCHBENCH_PERIOD microseconds, and then writes
 * what it saw to a file in $PATCHBENCH_STACKS.  Unlike perf this needs no
 * permission, and it sees waiting.  A process that has nothing to do is left
 * out, and so is the postmaster.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define SWITCH_SIGNAL 50
#define LOOK_SIGNAL 51
#define DEEPEST 512
#define WORDS (1 << 20)
/* So that hundreds of idle sessions do not keep the machine busy. */
#define PATIENCE 500
#define IDLE_PERIOD_US 20000

/* The server's classes of wait event for an idle main loop and for a client. */
#define IS_IDLE(event) ((event) >> 24 == 5 || (event) >> 24 == 6)
extern __attribute__((weak)) uint32_t *my_wait_event_info;

/* For each look, its weight, its depth and its frames. */
static uintptr_t words[WORDS];
static size_t used;

static char folder[4096];
static long periodUs, idleLooks;
static int	isOn, isChild;
static timer_t timer;

static void
lookEvery(long us)
{
	struct timespec period = {us / 1000000, us % 1000000 * 1000};

	timer_settime(timer, 0, &(struct itimerspec) {period, period}, NULL);
}

static void
look(int number, siginfo_t *signal, void *context)
{
	int			saved_errno = errno;

	(void) number, (void) context;
	if (IS_IDLE(*my_wait_event_info))
	{
		if (++idleLooks == PATIENCE)
			lookEvery(IDLE_PERIOD_US);
	}
	else if (isOn && used + 2 + DEEPEST <= WORDS)
	{
		words[used] = 1 + signal->si_overrun;
		words[used + 1] = backtrace((void **) &words[used + 2], DEEPEST);
		used += 2 + words[used + 1];
		if (idleLooks >= PATIENCE)
			lookEvery(periodUs);
		idleLooks = 0;
	}
	errno = saved_errno;
}

static int
writeBinary(struct dl_phdr_info *binary, size_t size, void *file)
{
	(void) size;
	for (const ElfW(Phdr) * segment = binary->dlpi_phdr; segment < binary->dlpi_phdr + binary->dlpi_phnum; segment++)
		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
			fprintf(file, "binary %lu %lu %lu %s\n", (unsigned long) binary->dlpi_addr,
					(unsigned long) segment->p_vaddr, (unsigned long) segment->p_memsz, binary->dlpi_name);
	return 0;
}

__attribute__((destructor)) static void
stop(void)
{
	char		name[sizeof(folder) + 16];
	FILE	   *file;

	if (isOn && isChild)
		timer_delete(timer);
	isOn = 0;
	snprintf(name, sizeof(name), "%s/XXXXXX", folder);
	if (used == 0 || (file = fdopen(mkstemp(name), "w")) == NULL)
		return;
	dl_iterate_phdr(writeBinary, file);
	for (size_t at = 0; at < used; at += 2 + words[at + 1])
	{
		fprintf(file, "look %lu", (unsigned long) words[at]);
		/* The first two are the signal's own.  A caller's address is that of the instruction after its call. */
		for (size_t frame = 2; frame < words[at + 1]; frame++)
			fprintf(file, " %lu", (unsigned long) words[at + 2 + frame] - (frame > 2));
		fputc('\n', file);
	}
	fclose(file);
	used = 0;
}

static void
start(void)
{
	isOn = 1;
	if (isChild &&
		timer_create(CLOCK_MONOTONIC, &(struct sigevent) {.sigev_notify = SIGEV_SIGNAL,.sigev_signo = LOOK_SIGNAL}, &timer) == 0)
		lookEvery(periodUs);
}

/* It is sent only to a server that is idle. */
static void
toggle(int number)
{
	int			saved_errno = errno;

	(void) number;
	if (isOn)
		stop();
	else
		start();
	dprintf(STDERR_FILENO, "patchbench: %d wrote its counts\n", getpid());
	errno = saved_errno;
}

static void
afterFork(void)
{
	isChild = 1;
	used = idleLooks = 0;
	if (isOn)
		start();
}

__attribute__((constructor)) static void
install(void)
{
	void	   *frame;

	if (!&my_wait_event_info)
		return;
	unsetenv("LD_PRELOAD");
	snprintf(folder, sizeof(folder), "%s", getenv("PATCHBENCH_STACKS"));
	periodUs = atol(getenv("PATCHBENCH_PERIOD"));
	/* Its first call loads a library, which a signal handler must not. */
	backtrace(&frame, 1);
	sigaction(LOOK_SIGNAL, &(struct sigaction) {.sa_sigaction = look,.sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
	signal(SWITCH_SIGNAL, toggle);
	pthread_atfork(NULL, NULL, afterFork);
}
