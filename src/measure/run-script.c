/*
 * Runs a workload's script, and prints its elapsed, user and system time in
 * milliseconds, and the peak size of its largest process in kilobytes.
 * Whatever the script leaves running, even a server that pg_ctl has detached,
 * becomes our child and is ended before we return.  So it is when we are told
 * to stop.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Long enough for a postmaster to free its shared memory. */
#define PATIENCE_MS 1500

static double
nowMs(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void
signalChildren(int number)
{
	DIR		   *all = opendir("/proc");

	for (struct dirent *entry; all && (entry = readdir(all));)
	{
		char		text[512] = "";
		char	   *afterName;
		int			pid = atoi(entry->d_name), parent, fd;

		snprintf(text, sizeof(text), "/proc/%d/stat", pid);
		if ((fd = open(text, O_RDONLY)) < 0)
			continue;
		if (read(fd, text, sizeof(text) - 1) > 0 && (afterName = strrchr(text, ')')) &&
			sscanf(afterName, ") %*c %d", &parent) == 1 && parent == getpid())
			kill(pid, number);
		close(fd);
	}
	if (all)
		closedir(all);
}

static void
endChildren(void)
{
	double		begunMs = nowMs();

	for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;)
	{
		if (ended > 0)
			continue;
		/* The first is a postmaster's immediate shutdown.  A shell passes over it. */
		signalChildren(SIGQUIT);
		signalChildren(nowMs() - begunMs < PATIENCE_MS ? SIGTERM : SIGKILL);
		usleep(10000);
	}
}

int
main(int argc, char **argv)
{
	sigset_t	awaited, usual;
	struct rusage used;
	double		begunMs, elapsedMs;
	pid_t		script, ended = 0;
	int			status = 1;

	(void) argc;
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	setrlimit(RLIMIT_CORE, &(struct rlimit) {0, 0});
	sigemptyset(&awaited);
	sigaddset(&awaited, SIGCHLD);
	sigaddset(&awaited, SIGTERM);
	sigprocmask(SIG_BLOCK, &awaited, &usual);

	begunMs = nowMs();
	if ((script = fork()) == 0)
	{
		sigprocmask(SIG_SETMASK, &usual, NULL);
		execvp(argv[1], argv + 1);
		perror(argv[1]);
		_exit(127);
	}
	/* A stop and a continue of ours interrupt the wait, and no more. */
	while (script > 0 && ended != script && sigwaitinfo(&awaited, NULL) != SIGTERM)
		while ((ended = waitpid(-1, &status, WNOHANG)) > 0 && ended != script);
	elapsedMs = nowMs() - begunMs;

	endChildren();
	if (ended != script || status != 0)
		return 1;
	getrusage(RUSAGE_CHILDREN, &used);
	printf("\npatchbench-times %f %f %f %ld\n", elapsedMs,
		   used.ru_utime.tv_sec * 1e3 + used.ru_utime.tv_usec / 1e3,
		   used.ru_stime.tv_sec * 1e3 + used.ru_stime.tv_usec / 1e3,
		   used.ru_maxrss);
	return 0;
}
