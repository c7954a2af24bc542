/*
 * page-cache drop|load FOLDER
 *
 * Drops every file under FOLDER from the kernel's page cache, or reads every
 * file into it. Either way nothing is left to be written back. Needs no root.
 */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int	loading;

static int
visit(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	static char buffer[1 << 20];
	int			file;

	(void) place;
	if (kind != FTW_F || !S_ISREG(status->st_mode) || status->st_size == 0)
		return 0;
	/* The server is running, and may have removed the file by now. */
	if ((file = open(path, O_RDONLY | O_NOFOLLOW)) < 0)
		return 0;
	if (loading)
		while (read(file, buffer, sizeof(buffer)) > 0)
			continue;
	else
		posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
	return close(file);
}

int
main(int argc, char **argv)
{
	int			folder;

	if (argc != 3)
		return 2;
	loading = strcmp(argv[1], "load") == 0;
	/* Dirty pages cannot be dropped. */
	if ((folder = open(argv[2], O_RDONLY | O_DIRECTORY)) < 0 || syncfs(folder) != 0 ||
		nftw(argv[2], visit, 16, FTW_PHYS) != 0)
	{
		perror(argv[2]);
		return 1;
	}
	return 0;
}
