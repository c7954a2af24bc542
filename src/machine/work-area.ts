import { mkdir, realpath } from 'node:fs/promises';
import path from 'node:path';
import type { Installation } from '../postgres/installation';
import { canReach, serverAccount } from '../system/account';
import { exists } from '../system/files';
import type { Home } from '../system/paths';
import { requireSuccess, type Account } from '../system/processes';
import { makeScratch } from './scratch';

/** The places where a run's servers live, which their account must be able to reach. */
export interface WorkArea extends AsyncDisposable {
  account?: Account;
  /** On an undelayed disk. */
  folder: string;
  /** Where to run an installed PostgreSQL from: itself, or a copy if the account cannot get at it. */
  install(build: string): Promise<Installation>;
}

export async function openWorkArea(home: Home): Promise<WorkArea> {
  const account = await serverAccount();
  const isReachable = await canReach(home.cache, account);
  const parent = isReachable ? path.join(await realpath(home.cache), 'work') : '/var/tmp';
  await mkdir(parent, { recursive: true });
  const work = await makeScratch(home, parent, account);
  // Not under TMPDIR or the cache: a socket's path must stay under 108 bytes.
  const socket = await makeScratch(home, '/tmp', account);
  return {
    account,
    folder: work.folder,
    async install(original) {
      const copy = path.join(work.folder, `install-${path.basename(original)}`);
      const install = (await canReach(path.join(original, 'bin'), account)) ? original : copy;
      if (install === copy && !(await exists(copy))) {
        await requireSuccess({ argv: ['cp', '-a', '--reflink=auto', original, copy] });
        await requireSuccess({ argv: ['chmod', '-R', 'a+rX', copy] });
        // Otherwise the copy would be written back while a sample is timed.
        await requireSuccess({ argv: ['sync', '--file-system', copy] });
      }
      return { install, socketFolder: socket.folder, account };
    },
    async [Symbol.asyncDispose]() {
      await socket[Symbol.asyncDispose]();
      await work[Symbol.asyncDispose]();
    },
  };
}
