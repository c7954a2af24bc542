/*
 * delay-server IMAGE MOUNTPOINT
 *
 * A FUSE file system of two files. "disk" is IMAGE, with every reply held back
 * until its delay is over. Writing "READ WRITE" to "control" sets the delays,
 * in microseconds.
 *
 * The I/O itself is done at once and only the reply waits, so any number of
 * requests can be in flight. A disk that made them queue would hide the gain
 * from prefetching.
 */
#define FUSE_USE_VERSION 34
#define _FILE_OFFSET_BITS 64

#include <errno.h>
#include <fcntl.h>
#include <fuse_lowlevel.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { DISK_INODE = 2, CONTROL_INODE };
enum { NS_PER_SECOND = 1000000000 };

typedef struct Reply
{
	struct Reply *next;
	int64_t		due_ns;
	fuse_req_t	request;
	int			is_write;
	size_t		size;
	char		data[];
} Reply;

static int	image;
static off_t image_size;
static int64_t read_delay_ns;
static int64_t write_delay_ns;

/* Replies that are being held back, the earliest first */
static Reply *waiting;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t new_earliest;

static int64_t
now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t) now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static void
send_reply(Reply *reply)
{
	if (reply->is_write)
		fuse_reply_write(reply->request, reply->size);
	else
		fuse_reply_buf(reply->request, reply->data, reply->size);
	free(reply);
}

static void *
send_replies_when_due(void *unused)
{
	(void) unused;
	prctl(PR_SET_TIMERSLACK, 1UL);
	pthread_mutex_lock(&lock);
	for (;;)
	{
		Reply	   *first = waiting;

		if (first == NULL)
			pthread_cond_wait(&new_earliest, &lock);
		else if (first->due_ns > now_ns())
		{
			struct timespec due = {first->due_ns / NS_PER_SECOND, first->due_ns % NS_PER_SECOND};

			pthread_cond_timedwait(&new_earliest, &lock, &due);
		}
		else
		{
			waiting = first->next;
			pthread_mutex_unlock(&lock);
			send_reply(first);
			pthread_mutex_lock(&lock);
		}
	}
	return NULL;
}

/* Does a read, or a write of "source", and sends or queues the reply. */
static void
transfer(fuse_req_t request, const char *source, size_t size, off_t offset)
{
	int64_t		due_ns = now_ns() + (source ? write_delay_ns : read_delay_ns);
	Reply	   *reply = malloc(sizeof(Reply) + (source ? 0 : size));
	Reply	  **place = &waiting;
	ssize_t		done = -1;

	if (reply != NULL)
		done = source ? pwrite(image, source, size, offset) : pread(image, reply->data, size, offset);
	if (done < 0)
	{
		fuse_reply_err(request, errno);
		free(reply);
		return;
	}
	reply->due_ns = due_ns;
	reply->request = request;
	reply->is_write = source != NULL;
	reply->size = done;
	if (due_ns <= now_ns())
	{
		send_reply(reply);
		return;
	}

	pthread_mutex_lock(&lock);
	while (*place != NULL && (*place)->due_ns <= due_ns)
		place = &(*place)->next;
	reply->next = *place;
	*place = reply;
	if (place == &waiting)
		pthread_cond_signal(&new_earliest);
	pthread_mutex_unlock(&lock);
}

static void
on_read(fuse_req_t request, fuse_ino_t inode, size_t size, off_t offset, struct fuse_file_info *file)
{
	(void) file;
	if (inode == DISK_INODE)
		transfer(request, NULL, size, offset);
	else
		fuse_reply_buf(request, NULL, 0);
}

static void
on_write(fuse_req_t request, fuse_ino_t inode, const char *source, size_t size, off_t offset,
		 struct fuse_file_info *file)
{
	char		text[32] = "";
	unsigned	read_us;
	unsigned	write_us;

	(void) file;
	if (inode == DISK_INODE)
	{
		transfer(request, source, size, offset);
		return;
	}
	if (size < sizeof(text))
		memcpy(text, source, size);
	if (sscanf(text, "%u %u", &read_us, &write_us) != 2)
	{
		fuse_reply_err(request, EINVAL);
		return;
	}
	read_delay_ns = read_us * INT64_C(1000);
	write_delay_ns = write_us * INT64_C(1000);
	fuse_reply_write(request, size);
}

static struct stat
attributes_of(fuse_ino_t inode)
{
	return (struct stat) {
		.st_ino = inode,
		.st_nlink = 1,
		.st_mode = inode == FUSE_ROOT_ID ? S_IFDIR | 0700 : S_IFREG | 0600,
		.st_size = inode == DISK_INODE ? image_size : 0,
	};
}

static void
on_getattr(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *file)
{
	struct stat attributes = attributes_of(inode);

	(void) file;
	fuse_reply_attr(request, &attributes, 86400);
}

static void
on_lookup(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	fuse_ino_t	inode = strcmp(name, "disk") == 0 ? DISK_INODE : strcmp(name, "control") == 0 ? CONTROL_INODE : 0;
	struct fuse_entry_param entry = {
		.ino = inode, .attr = attributes_of(inode), .attr_timeout = 86400, .entry_timeout = 86400
	};

	(void) parent;
	if (inode == 0)
		fuse_reply_err(request, ENOENT);
	else
		fuse_reply_entry(request, &entry);
}

static void
on_open(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *file)
{
	file->direct_io = inode == CONTROL_INODE;
	fuse_reply_open(request, file);
}

static void
on_init(void *unused, struct fuse_conn_info *connection)
{
	(void) unused;
	/* By default the kernel lets only a dozen requests be in flight. */
	connection->max_background = 1024;
	connection->congestion_threshold = 1024;
}

int
main(int argc, char **argv)
{
	/* There is no fsync: the disk does not outlive a run, so a flush has nothing to protect. */
	static const struct fuse_lowlevel_ops operations = {
		.init = on_init, .lookup = on_lookup, .getattr = on_getattr,
		.open = on_open, .read = on_read, .write = on_write,
	};
	char	   *options[] = {argv[0], "-o", "fsname=patchbench,nosuid,nodev,noexec"};
	struct fuse_args arguments = FUSE_ARGS_INIT(3, options);
	struct fuse_session *session;
	pthread_condattr_t monotonic;
	pthread_t	timer;

	if (argc != 3 || (image = open(argv[1], O_RDWR | O_NOFOLLOW)) < 0)
	{
		fprintf(stderr, "usage: delay-server IMAGE MOUNTPOINT\n");
		return 2;
	}
	image_size = lseek(image, 0, SEEK_END);

	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&new_earliest, &monotonic);

	session = fuse_session_new(&arguments, &operations, sizeof(operations), NULL);
	if (session == NULL || pthread_create(&timer, NULL, send_replies_when_due, NULL) != 0 ||
		fuse_session_mount(session, argv[2]) != 0)
		return 1;
	return fuse_session_loop(session) != 0;
}
