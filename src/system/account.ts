import { chown, mkdir } from 'node:fs/promises';
import { InputError } from '../model/errors';
import { requireSuccess, runCommand, type Account } from './processes';
import { confine } from './sandbox';

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

/** PostgreSQL refuses to run as root, so root needs another account for it. Anyone else needs none. */
export async function serverAccount(): Promise<Account | undefined> {
  if (!isRoot()) return undefined;
  const name = process.env.PATCHBENCH_USER || 'nobody';
  const { ok, output } = await runCommand({ argv: ['getent', 'passwd', '--', name] });
  const [uid, gid] = output.split(':').slice(2, 4).map(Number);
  if (!ok || !uid || gid === undefined) {
    throw new InputError(
      `PostgreSQL cannot run as "${name}". Set PATCHBENCH_USER to an existing account other than root.`,
    );
  }
  return { uid, gid };
}

export async function canReach(folder: string, account: Account | undefined): Promise<boolean> {
  if (!account) return true;
  // A shell is started first, because setpriv itself still holds root's capabilities.
  return (await runCommand(confine({ argv: ['sh', '-c', 'cd -- "$0"', folder] }, { account }))).ok;
}

export async function makeFolderFor(account: Account | undefined, folder: string): Promise<string> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  if (account) await chown(folder, account.uid, account.gid);
  return folder;
}

/** With all that is in them, but not what their links lead to. */
export async function giveTo(account: Account | undefined, ...folders: string[]): Promise<void> {
  if (!account) return;
  const chown = ['-exec', 'chown', '--no-dereference', `${account.uid}:${account.gid}`, '{}', '+'];
  await requireSuccess({ argv: ['find', ...folders, '!', '-uid', String(account.uid), ...chown] });
}

/** Undoes a strict umask of root's, and touches nothing where there was none. */
export async function letRead(account: Account | undefined, ...folders: string[]): Promise<void> {
  if (!account) return;
  const closed = ['!', '-type', 'l', '!', '-perm', '-o=r'];
  await requireSuccess({ argv: ['find', ...folders, ...closed, '-exec', 'chmod', 'a+rX', '{}', '+'] });
}
