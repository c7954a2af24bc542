/*
 * Put in front of each file that is compiled for coverage.  On signal 50, a
 * process writes out its counts, starts again from zero, and says so in the
 * log.  A child starts from zero too.  That is how the measured step is told
 * from all that a server does around it.
 *
 * No system header is included, lest one of its names clash with the file's.
 */
#define PATCHBENCH_SIGNAL 50
#define PATCHBENCH_UNCOUNTED __attribute__((no_profile_instrument_function))

typedef void (*patchbench_handler) (int);

extern patchbench_handler patchbench_signal(int, patchbench_handler) __asm__("signal");
extern int	patchbench_atfork(void *, void *, void (*) (void)) __asm__("pthread_atfork");
extern int	patchbench_dprintf(int, const char *,...) __asm__("dprintf");
extern int	patchbench_getpid(void) __asm__("getpid");
extern int *patchbench_errno(void) __asm__("__errno_location");
extern void __gcov_dump(void);
extern void __gcov_reset(void);

/* That of another file, which may be in a library with counts of its own. */
static patchbench_handler patchbench_earlier;

PATCHBENCH_UNCOUNTED static void
patchbench_flush(int number)
{
	int			saved_errno = *patchbench_errno();

	__gcov_dump();
	__gcov_reset();
	if (patchbench_earlier)
		patchbench_earlier(number);
	else
		patchbench_dprintf(2, "patchbench: %d wrote its counts\n", patchbench_getpid());
	*patchbench_errno() = saved_errno;
}

PATCHBENCH_UNCOUNTED __attribute__((constructor)) static void
patchbench_listen(void)
{
	patchbench_earlier = patchbench_signal(PATCHBENCH_SIGNAL, patchbench_flush);
	patchbench_atfork(0, 0, __gcov_reset);
}

/* Comes before libgcov writes the last counts, which must not be interrupted. */
PATCHBENCH_UNCOUNTED __attribute__((destructor)) static void
patchbench_stop_listening(void)
{
	patchbench_signal(PATCHBENCH_SIGNAL, (patchbench_handler) 1);	/* SIG_IGN */
}
