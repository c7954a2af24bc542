import { installedHelper } from '../disk/helper-session';
import { control } from '../model/controls';
import { messageOf } from '../model/errors';
import { isRoot, serverAccount } from '../system/account';
import { exists } from '../system/files';
import { openSandbox } from '../system/open-sandbox';
import { findHome, type Home } from '../system/paths';
import { runCommand } from '../system/processes';
import { readKernelFile } from '../system/procfs';
import { confine } from '../system/sandbox';
import { hasTool, installCommand, isOnPath, LINUX_ONLY, requirePerf, TOOLS } from '../system/tools';

export interface Check {
  name: string;
  /** `limited` means that some runs are still possible. */
  state: 'ok' | 'limited' | 'missing';
  detail: string;
}

export interface Diagnosis {
  checks: Check[];
  /** Installs every tool that was not found. */
  installCommand?: string;
}

export async function diagnose(home: Home = findHome()): Promise<Diagnosis> {
  if (process.platform !== 'linux') {
    return { checks: [{ name: 'Linux', state: 'missing', detail: LINUX_ONLY }] };
  }
  const checks: Check[] = [];
  const absent: string[] = [];
  for (const { name, purpose, why } of TOOLS) {
    const isThere = await hasTool(name);
    if (!isThere) absent.push(name);
    checks.push({
      name,
      state: isThere ? 'ok' : purpose === 'build' ? 'missing' : 'limited',
      detail: purpose === 'optional' ? `for ${why}` : why,
    });
  }
  /** A problem is given as its remedy. */
  const add = (
    name: string,
    fine: string,
    problem: string | false,
    state: Check['state'] = 'limited',
  ): number => checks.push({ name, state: problem ? state : 'ok', detail: problem || fine });
  const problemOf = (check: Promise<unknown>): Promise<string | false> => check.then(() => false, messageOf);
  const unlessExists = async (file: string, remedy: string): Promise<string | false> =>
    !(await exists(file)) && `absent; ${remedy}`;

  const canElevate = isRoot() || (await isOnPath('sudo')) || (await isOnPath('pkexec'));
  const helper = await installedHelper();
  const where = (await exists(helper)) ? helper : 'installed on first use';
  add(
    'root',
    `the helper is ${where}`,
    !canElevate && `a delayed disk needs sudo or pkexec; ${control('--disk local')} does not`,
  );
  const fuse = await unlessExists('/dev/fuse', 'run "modprobe fuse", or give the container the device');
  add('/dev/fuse', 'for the FUSE delayed disk', fuse);
  const loop = await unlessExists('/dev/loop-control', 'run "modprobe loop", or use a privileged container');
  add('loop devices', 'for delayed disks', loop);
  const isOff = (readKernelFile('/proc/sys/kernel/io_uring_disabled') ?? '0') !== '0';
  add(
    'io_uring',
    'not turned off in the kernel',
    isOff && 'turned off; run "sudo sysctl kernel.io_uring_disabled=0"',
  );
  if (!absent.includes('perf')) add('perf events', 'allowed', await problemOf(requirePerf()));
  if (!absent.includes('setpriv')) {
    const { ok } = await runCommand(confine({ argv: ['true'] }, {}));
    const remedy = 'setpriv has no --pdeathsig; it needs util-linux 2.33 or later';
    add('death signal', 'ends a server that has no sandbox when Patchbench dies', !ok && remedy, 'missing');
  }
  if (!absent.includes('bwrap')) {
    const problem = await problemOf(openSandbox(home));
    const limit = `Without it, only your working tree runs, unless you use ${control('--no-sandbox')}.`;
    add('sandbox', 'works', problem && `${problem} ${limit}`);
  }
  const account = process.env.PATCHBENCH_USER || 'nobody';
  if (isRoot()) add('server account', account, await problemOf(serverAccount()), 'missing');
  return { checks, installCommand: absent.length > 0 ? installCommand(absent) : undefined };
}

export function formatDiagnosis({ checks, installCommand }: Diagnosis): string {
  const lines = checks.map(({ name, state, detail }) => `${state.padEnd(8)} ${name.padEnd(15)} ${detail}`);
  return [
    ...lines,
    ...(installCommand ? ['', 'Install what is absent with:', `  ${installCommand}`] : []),
  ].join('\n');
}
