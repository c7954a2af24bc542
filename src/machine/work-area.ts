import { chmod, constants, copyFile, mkdir, realpath } from 'node:fs/promises';
import path from 'node:path';
import { memoize } from 'es-toolkit';
import type { Builder } from '../meson/build-folder';
import type { Installation } from '../postgres/installation';
import { canReach, letRead, makeFolderFor, serverAccount } from '../system/account';
import { exists } from '../system/files';
import { compileOwn } from '../system/own-c';
import { requireSuccess, type Account } from '../system/processes';
import { widened, type Sandbox } from '../system/sandbox';
import { makeScratch } from './scratch';
import { workloadFiles, type WorkloadFiles } from './workload-files';

/** The places where a run's servers live, which their account must be able to reach. */
export interface WorkArea extends WorkloadFiles, AsyncDisposable {
  account?: Account;
  /** On an undelayed disk. A sandbox can only read it. */
  folder: string;
  /** Where servers and their clients leave files for us. Go into it only by `system/guarded-files.ts`. */
  outbox: string;
  sandbox?: Sandbox;
  /** Where to run an installed PostgreSQL from: itself, or a copy if the account cannot get at it. */
  install(build: string): Promise<Installation>;
  /** A short path of its own for each of several servers that are up at once. */
  socketFolder(index: number): Promise<string>;
  /** One of our C files as a library that the account can load. */
  library(source: string): Promise<string>;
  program(source: string): Promise<string>;
}

export async function openWorkArea({ home, toolchain, repo }: Builder): Promise<WorkArea> {
  const account = await serverAccount();
  const isReachable = await canReach(home.cache, account);
  const parent = isReachable ? path.join(await realpath(home.cache), 'work') : '/var/tmp';
  await mkdir(parent, { recursive: true });
  const work = await makeScratch(home, parent, account);
  // Not under TMPDIR or the cache: a socket's path must stay under 108 bytes.
  const sockets = await makeScratch(home, '/tmp', account);
  const socketFolder = memoize((index: number) =>
    makeFolderFor(account, path.join(sockets.folder, `${index}`)),
  );
  const outbox = await makeFolderFor(account, path.join(work.folder, 'outbox'));
  const sandbox = widened(toolchain.sandbox, { reads: [work.folder, sockets.folder], writes: [outbox] });
  // One for all, since a setup may leave a file there for the samples.
  if (sandbox) sandbox.tmp = await makeFolderFor(account, path.join(work.folder, 'tmp'));

  // The account must be able to read the scripts that root writes here, in a folder that is closed to others.
  const umask = sandbox?.account && process.umask(0o022);

  async function own(source: string, as: 'library' | 'program'): Promise<string> {
    const copy = path.join(work.folder, path.basename(source, '.c') + (as === 'library' ? '.so' : ''));
    await copyFile(await compileOwn(home, source, as), copy, constants.COPYFILE_EXCL);
    await chmod(copy, 0o755);
    return copy;
  }
  return {
    account,
    folder: work.folder,
    outbox,
    socketFolder,
    sandbox,
    ...workloadFiles(work.folder, account, sandbox, [repo, home.cache, home.runs]),
    library: memoize((source: string) => own(source, 'library')),
    program: memoize((source: string) => own(source, 'program')),
    async install(original) {
      if (sandbox) {
        await letRead(account, original);
        return { install: await realpath(original), socketFolder: await socketFolder(0), account, sandbox };
      }
      const copy = path.join(work.folder, `install-${path.basename(original)}`);
      const install = (await canReach(path.join(original, 'bin'), account)) ? original : copy;
      if (install === copy && !(await exists(copy))) {
        await requireSuccess({ argv: ['cp', '-a', '--reflink=auto', original, copy] });
        await requireSuccess({ argv: ['chmod', '-R', 'a+rX', copy] });
        // Otherwise the copy would be written back while a sample is timed.
        await requireSuccess({ argv: ['sync', '--file-system', copy] });
      }
      return { install, socketFolder: await socketFolder(0), account };
    },
    async [Symbol.asyncDispose]() {
      if (umask !== undefined) process.umask(umask);
      await sockets[Symbol.asyncDispose]();
      await work[Symbol.asyncDispose]();
    },
  };
}
