import { installedHelper } from '../disk/helper-session';
import { requirePerf } from '../measure/instruments/perf';
import { messageOf } from '../model/errors';
import { isRoot, serverAccount } from '../system/account';
import { exists } from '../system/files';
import { readKernelFile } from '../system/procfs';
import { hasTool, installCommand, isOnPath, TOOLS } from '../system/tools';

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

export async function diagnose(): Promise<Diagnosis> {
  if (process.platform !== 'linux') {
    return {
      checks: [
        {
          name: 'Linux',
          state: 'missing',
          detail: 'Patchbench measures on Linux only. Connect to it with Remote-SSH.',
        },
      ],
    };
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
  const add = (
    name: string,
    problem: string | false,
    fine: string,
    state: Check['state'] = 'limited',
  ): void => void checks.push({ name, state: problem ? state : 'ok', detail: problem || fine });
  const problemOf = (check: Promise<unknown>): Promise<string | false> => check.then(() => false, messageOf);

  const canElevate = isRoot() || (await isOnPath('sudo')) || (await isOnPath('pkexec'));
  const helper = await installedHelper();
  add(
    'root',
    !canElevate && 'a delayed disk needs sudo or pkexec; --disk local does not',
    (await exists(helper)) ? `the helper is ${helper}` : 'the helper is installed on first use',
  );
  add(
    '/dev/fuse',
    !(await exists('/dev/fuse')) && 'absent; run "modprobe fuse", or give the container the device',
    'for the FUSE delayed disk',
  );
  add(
    'loop devices',
    !(await exists('/dev/loop-control')) && 'absent; run "modprobe loop", or use a privileged container',
    'for delayed disks',
  );
  const ioUring = readKernelFile('/proc/sys/kernel/io_uring_disabled') ?? '0';
  add(
    'io_uring',
    ioUring !== '0' && 'turned off; run "sudo sysctl kernel.io_uring_disabled=0"',
    'not turned off in the kernel',
  );
  if (!absent.includes('perf')) add('perf events', await problemOf(requirePerf()), 'allowed');
  if (isRoot()) {
    add(
      'server account',
      await problemOf(serverAccount()),
      process.env.PATCHBENCH_USER || 'nobody',
      'missing',
    );
  }
  return { checks, installCommand: absent.length > 0 ? await installCommand(absent) : undefined };
}

export function formatDiagnosis({ checks, installCommand }: Diagnosis): string {
  const lines = checks.map(({ name, state, detail }) => `${state.padEnd(8)} ${name.padEnd(15)} ${detail}`);
  return [
    ...lines,
    ...(installCommand ? ['', 'Install what is absent with:', `  ${installCommand}`] : []),
  ].join('\n');
}
