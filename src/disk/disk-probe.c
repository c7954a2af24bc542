/*
 * disk-probe FILE ACTION NUMBER
 *
 *   fill MEGABYTES              makes FILE, of bytes that do not compress
 *   read|write|next|flush MS    prints the milliseconds of each 8 kB request
 *   iops|bandwidth MS           prints the bytes read in a second, 64 requests at a time
 *
 * "next" reads block after block. "flush" is a buffered write and an
 * fdatasync, as for the WAL. All else is direct I/O. Needs no root.
 */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64

#include <fcntl.h>
#include <linux/aio_abi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { BLOCK = 8192, LARGE = 128 * 1024, MEGABYTE = 1024 * 1024, DEPTH = 64 };
enum { FEWEST_REQUESTS = 3, ENOUGH_REQUESTS = 25, MOST_REQUESTS = 20000 };
/* How much longer than it was told a probe may go on, to have enough requests. */
enum { PATIENCE_MS = 1000 };

static int	file;
static off_t file_size;
static char memory[DEPTH * LARGE] __attribute__((aligned(4096)));

static void
require(int holds, const char *what)
{
	if (holds)
		return;
	perror(what);
	exit(1);
}

static double
now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void
scramble(size_t size)
{
	for (size_t i = 0; i < size / sizeof(int32_t); i++)
		((int32_t *) memory)[i] = mrand48();
}

static off_t
offset_of(long request, size_t size, int is_random)
{
	return (is_random ? lrand48() : request) % (file_size / size) * size;
}

static void
time_each(const char *action, double ms)
{
	int			flushes = strcmp(action, "flush") == 0;
	int			writes = flushes || strcmp(action, "write") == 0;
	int			is_random = !flushes && strcmp(action, "next") != 0;
	double		end = now_ms() + ms;

	scramble(BLOCK);
	for (long i = 0; i < MOST_REQUESTS; i++)
	{
		off_t		offset = offset_of(i, BLOCK, is_random);
		double		start = now_ms();

		if (i >= FEWEST_REQUESTS && start >= end + (i < ENOUGH_REQUESTS ? PATIENCE_MS : 0))
			break;
		require((writes ? pwrite(file, memory, BLOCK, offset) : pread(file, memory, BLOCK, offset)) == BLOCK, action);
		require(!flushes || fdatasync(file) == 0, action);
		printf("%.4f\n", now_ms() - start);
	}
}

/* The first third is left out: cloud volumes allow a burst. */
static void
time_many(size_t size, int is_random, double ms)
{
	aio_context_t context = 0;
	struct iocb requests[DEPTH];
	struct io_event ended[DEPTH];
	double		start = now_ms();
	double		first = 0;
	double		last = 0;
	long		sent = 0;
	long		counted = 0;
	long		idle = DEPTH;

	require(syscall(SYS_io_setup, DEPTH, &context) == 0, "io_setup");
	for (int i = 0; i < DEPTH; i++)
		ended[i].data = i;
	while (last < start + ms || counted < ENOUGH_REQUESTS)
	{
		for (int i = 0; i < idle; i++)
		{
			struct iocb *request = &requests[ended[i].data];

			*request = (struct iocb) {
				.aio_data = ended[i].data, .aio_lio_opcode = IOCB_CMD_PREAD, .aio_fildes = file,
				.aio_buf = (uintptr_t) (memory + ended[i].data * size), .aio_nbytes = size,
				.aio_offset = offset_of(sent++, size, is_random),
			};
			require(syscall(SYS_io_submit, context, 1L, &request) == 1, "io_submit");
		}
		idle = syscall(SYS_io_getevents, context, 1L, (long) DEPTH, ended, NULL);
		require(idle > 0, "io_getevents");
		for (int i = 0; i < idle; i++)
			require(ended[i].res == (int64_t) size, "read");
		last = now_ms();
		if (first > 0)
			counted += idle;
		else if (last > start + ms / 3)
			first = last;
	}
	printf("%.0f\n", counted * size * 1e3 / (last - first));
}

int
main(int argc, char **argv)
{
	const char *action = argc == 4 ? argv[2] : "";
	int			number = argc == 4 ? atoi(argv[3]) : 0;

	if (number <= 0)
		return 2;
	file = open(argv[1], O_RDWR | O_CREAT | (strcmp(action, "flush") == 0 ? 0 : O_DIRECT), 0600);
	require(file >= 0, "open");
	file_size = lseek(file, 0, SEEK_END);
	srand48(getpid());

	if (strcmp(action, "fill") == 0)
	{
		while (number-- > 0)
		{
			scramble(MEGABYTE);
			require(write(file, memory, MEGABYTE) == MEGABYTE, "write");
		}
		require(fsync(file) == 0, "fsync");
	}
	else if (strcmp(action, "iops") == 0)
		time_many(BLOCK, 1, number);
	else if (strcmp(action, "bandwidth") == 0)
		time_many(LARGE, 0, number);
	else
		time_each(action, number);
	return 0;
}
