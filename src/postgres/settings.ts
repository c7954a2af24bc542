import { control } from '../model/controls';
import { InputError } from '../model/errors';
import type { Settings } from '../model/settings';
import { runCommand, type Outcome } from '../system/processes';
import { commandAt, PORT, programOf, type Installation } from './installation';

/** Every report lists these. */
const FIXED_SETTINGS: Settings = {
  autovacuum: 'off',
  // Otherwise one side might get the machine's huge pages and another not.
  huge_pages: 'off',
  track_io_timing: 'on',
  track_wal_io_timing: 'on',
  restart_after_crash: 'off',
};

export function serverArgv(installation: Installation, settings: Settings): string[] {
  const all = {
    ...FIXED_SETTINGS,
    ...settings,
    listen_addresses: '',
    port: PORT,
    unix_socket_directories: installation.socketFolder,
  };
  return [
    programOf(installation, 'postgres'),
    ...Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`]),
  ];
}

/**
 * Asks the server, without starting it, whether it takes these settings. Gives them with what else it needs:
 * a pool of I/O workers that grows on demand would do so while each fresh server is timed, so it starts full.
 */
export async function completeSettings(
  installation: Installation,
  settings: Settings,
  sideName: string,
  signal: AbortSignal,
): Promise<Settings> {
  const ask = (name: string): Promise<Outcome> => {
    const question = ['--config-file=/dev/null', '-D', installation.socketFolder, '-C', name];
    const argv = [...serverArgv(installation, settings), ...question];
    return runCommand(commandAt(installation, argv, installation.account), {
      signal: AbortSignal.any([signal, AbortSignal.timeout(60_000)]),
    });
  };
  const [{ ok, output }, pool] = await Promise.all([ask('port'), ask('io_max_workers')]);
  const complaint = output
    .replace(/^.*?(FATAL|HINT|DETAIL): +/gm, '')
    .trim()
    .replaceAll('\n', '. ');
  // Any other trouble is reported, with its log, when the server is started.
  if (ok || !output.includes('FATAL')) {
    const most = pool.ok && settings.io_method === 'worker' && /^\d+$/m.exec(pool.output)?.[0];
    return most ? { io_min_workers: most, ...settings } : settings;
  }
  const remedy = complaint.includes('io_uring')
    ? `io_uring needs liburing at build time; see ${control('"patchbench doctor"')}.`
    : `For a setting that only the patch has, use ${control('--patch-set')}.`;
  throw new InputError(
    `"${sideName}" does not take its settings: ${complaint.replace(/\.$/, '')}. ${remedy}`,
  );
}
