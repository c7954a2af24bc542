import { InputError } from '../model/errors';
import { confined, runCommand, type Account } from './processes';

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
  return (await runCommand({ argv: confined(['sh', '-c', 'cd -- "$0"', folder], 'TERM', account) })).ok;
}
