/*
 * Put in front of lwlock.c, in a build that is never timed.  Its functions get
 * other names, and ours take their place.  For the clients' backends, these
 * count each lock's exclusive acquisitions and the time for which it is then
 * held, in the file $PATCHBENCH_LOCKS.
 */
#define LWLockAcquire uncounted_acquire
#define LWLockConditionalAcquire uncounted_conditional_acquire
#define LWLockAcquireOrWait uncounted_acquire_or_wait
#define LWLockRelease uncounted_release
#define LWLockReleaseClearVar uncounted_release_clear_var
#define LWLockReleaseAll uncounted_release_all

#include "postgres.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/lwlock.h"
#include "utils/wait_event.h"

/* These are as in lock-counts.ts. */
#define PATCHBENCH_TRANCHES 512
#define PATCHBENCH_NAME_BYTES 48
/* A longer hold has mostly waited, for the disk or for a core, and that is no work. */
#define PATCHBENCH_LONGEST_NS 20000

static struct
{
	int64		taken;
	int64		heldNs;
	char		name[PATCHBENCH_NAME_BYTES];
}		   *patchbench_counts;

static struct
{
	LWLock	   *lock;
	int64		sinceNs;
}			patchbench_held[256];
static size_t patchbench_holding;

static int64
patchbench_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * INT64CONST(1000000000) + now.tv_nsec;
}

static void
patchbench_taken(LWLock *lock, LWLockMode mode)
{
	if (mode != LW_EXCLUSIVE || !patchbench_counts || MyBackendType != B_BACKEND ||
		lock->tranche >= PATCHBENCH_TRANCHES || patchbench_holding == lengthof(patchbench_held))
		return;
	if (__atomic_fetch_add(&patchbench_counts[lock->tranche].taken, 1, __ATOMIC_RELAXED) == 0)
		strlcpy(patchbench_counts[lock->tranche].name,
				GetLWLockIdentifier(PG_WAIT_LWLOCK, lock->tranche), PATCHBENCH_NAME_BYTES);
	patchbench_held[patchbench_holding].lock = lock;
	patchbench_held[patchbench_holding++].sinceNs = patchbench_now();
}

static void
patchbench_released(LWLock *lock)
{
	for (size_t i = patchbench_holding; i-- > 0;)
	{
		if (patchbench_held[i].lock == lock)
		{
			int64		ns = patchbench_now() - patchbench_held[i].sinceNs;

			__atomic_fetch_add(&patchbench_counts[lock->tranche].heldNs,
							   Min(ns, PATCHBENCH_LONGEST_NS), __ATOMIC_RELAXED);
			patchbench_held[i] = patchbench_held[--patchbench_holding];
			return;
		}
	}
}

#define PATCHBENCH_ACQUIRE(ours, real, name, always) \
	bool ours(LWLock *, LWLockMode) __asm__(name); \
	bool ours(LWLock *lock, LWLockMode mode) \
	{ \
		bool result = real(lock, mode); \
		if (result || always) \
			patchbench_taken(lock, mode); \
		return result; \
	}

PATCHBENCH_ACQUIRE(patchbench_acquire, uncounted_acquire, "LWLockAcquire", true)
PATCHBENCH_ACQUIRE(patchbench_try, uncounted_conditional_acquire, "LWLockConditionalAcquire", false)
PATCHBENCH_ACQUIRE(patchbench_or_wait, uncounted_acquire_or_wait, "LWLockAcquireOrWait", false)

void		patchbench_release(LWLock *) __asm__("LWLockRelease");
void		patchbench_release_clear(LWLock *, void *, uint64) __asm__("LWLockReleaseClearVar");
void		patchbench_release_all(void) __asm__("LWLockReleaseAll");

void
patchbench_release(LWLock *lock)
{
	patchbench_released(lock);
	uncounted_release(lock);
}

void
patchbench_release_clear(LWLock *lock, void *variable, uint64 value)
{
	patchbench_released(lock);
	uncounted_release_clear_var(lock, variable, value);
}

void
patchbench_release_all(void)
{
	patchbench_holding = 0;
	uncounted_release_all();
}

__attribute__((constructor)) static void
patchbench_map_counts(void)
{
	const char *file = getenv("PATCHBENCH_LOCKS");
	size_t		bytes = PATCHBENCH_TRANCHES * sizeof(*patchbench_counts);
	int			fd = file ? open(file, O_RDWR | O_CREAT, 0644) : -1;
	void	   *counts = MAP_FAILED;

	if (fd < 0)
		return;
	if (ftruncate(fd, bytes) == 0)
		counts = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	patchbench_counts = counts == MAP_FAILED ? NULL : counts;
	close(fd);
}
