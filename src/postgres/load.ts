import { addAbortListener } from 'node:events';
import { rename } from 'node:fs/promises';
import path from 'node:path';
import { Fault, RunError } from '../model/errors';
import type { Settings } from '../model/settings';
import type { SessionState, Setup } from '../model/setup';
import { makeFolderFor } from '../system/account';
import { exists, listFolder, remove, survey } from '../system/files';
import { packageFile } from '../system/paths';
import { lastLines, requireSuccess, runCommand } from '../system/processes';
import { widened, withSandboxHint } from '../system/sandbox';
import { readSql } from './connection';
import { commandAt, DATABASE, programOf, SUPERUSER, type Installation } from './installation';
import { loadPlace, withoutPlaces } from './load-place';
import { openProbe } from './probe';
import { withServer } from './server';
import { explainPsqlFailure, readSessionState, setupScript } from './setup-script';
import { killServerProcesses } from './strays';

export interface LoadSpec {
  dataFolder: string;
  checksums: boolean;
  settings: Settings;
  setup: Setup;
  rows: number;
  /** How errors name the setup's file. */
  fileName: string;
  /** Where psql looks for files that the setup reads. */
  cwd?: string;
  /** That of the measured sessions, if it is not ours. */
  database?: string;
  probeLibrary: string;
  /** A program that runs its arguments, and ends whatever they leave running, also if we are killed. */
  reaper: string;
  /** Told where it is, every now and then. */
  onSlow(place: string): void;
}

export const SET_SEED = 'SET seed = 0.5';

const PROGRESS_MS = 20_000;

const INITDB_OPTIONS = ['--auth=trust', '--no-locale', '--encoding=UTF8', '--no-sync', '--no-instructions'];

// Not synchronous_commit = off as well: VACUUM would then leave recent pages out of the visibility map.
const LOAD_SETTINGS: Settings = { fsync: 'off' };

/** Names the segment that it ends, unless a replication slot still needs the older ones. */
const SWITCH_WAL = `SELECT CASE WHEN NOT EXISTS (SELECT FROM pg_replication_slots) THEN pg_walfile_name(switched - 1) END
  FROM pg_switch_wal() switched`;

/** Makes a cluster with no data. One initdb serves all the loads of a build. */
export async function makeCluster(
  installation: Installation,
  spec: LoadSpec,
  signal: AbortSignal,
): Promise<void> {
  const empty = `${spec.dataFolder}-${path.basename(installation.install)}-${spec.checksums}`;
  if (!(await exists(empty))) {
    await initdb(installation, spec, signal);
    await rename(spec.dataFolder, empty);
  }
  await requireSuccess({ argv: ['cp', '-a', '--reflink=auto', empty, spec.dataFolder] }, { signal });
}

/** Puts the workload's data into that cluster, and leaves it shut down and ready to be copied. */
export async function loadCluster(
  installation: Installation,
  spec: LoadSpec,
  signal: AbortSignal,
): Promise<SessionState> {
  using probe = openProbe(`${spec.dataFolder}.probe`);
  const options = {
    ...installation,
    preload: spec.probeLibrary,
    fd: probe.fd,
    dataFolder: spec.dataFolder,
    settings: { ...spec.settings, ...LOAD_SETTINGS },
    stopCleanly: true,
  };
  const place = loadPlace(spec.setup.script, spec.fileName);
  const { session, redoFile } = await withServer(options, signal, async (server) => {
    const progress = setInterval(() => void place.ask(server).then((at) => spec.onSlow(at)), PROGRESS_MS);
    using _progress = { [Symbol.dispose]: () => clearInterval(progress) };
    // Otherwise a side that loads its own data would get statistics of its own, and perhaps another plan.
    probe.reset({ seedsStatements: true });
    const PSQLRC = packageFile('src/postgres/sql/psqlrc.sql');
    const sandbox = widened(installation.sandbox, { reads: [PSQLRC] });
    const psql = async (args: string[], input?: string, launcher?: string[]): Promise<string> => {
      const variables = Object.entries({ ON_ERROR_STOP: 1, rows: spec.rows, ...spec.setup.variables }).map(
        ([name, value]) => `--set=${name}=${value}`,
      );
      const argv = [...(launcher ?? []), programOf(installation, 'psql'), '-XqAt', ...variables, ...args];
      const command = commandAt({ ...server, database: spec.database, sandbox }, argv, undefined, {
        cwd: spec.cwd,
        env: { PSQLRC },
      });
      const outcome = await runCommand(command, { signal, input, onOutput: place.onOutput, keepsTail: true });
      const output = withoutPlaces(outcome.output);
      if (outcome.ok) return output.trim();
      throw new RunError(withSandboxHint(explainPsqlFailure(output, spec.fileName), sandbox));
    };
    const { database = DATABASE } = spec;
    const first = spec.setup.databases?.includes(database.toLowerCase()) ? DATABASE : database;
    if (first !== 'postgres') {
      await psql(['-d', 'postgres', '-c', `CREATE DATABASE "${first}" STRATEGY file_copy`]);
    }
    const output = await psql(
      ['-d', first, '-o', '/dev/null', '-c', SET_SEED, '-f', '-'],
      setupScript(spec.setup),
      [spec.reaper],
    );
    const state = readSessionState(output, spec.setup, spec.rows, spec.fileName, sandbox);
    for (const each of new Set([database, 'postgres'])) {
      await psql(['-d', each, '-f', '-'], readSql('after-setup'));
    }
    if ((await listFolder(path.join(spec.dataFolder, 'pg_tblspc'))).length > 0) {
      throw new RunError(
        `${spec.fileName}: a tablespace cannot be restored between samples. Use the default one.`,
      );
    }
    // A new segment leaves every side the same room in it, and the shutdown checkpoint lands there.
    const switchWal = ['-c', 'CHECKPOINT', '-c', SWITCH_WAL];
    return { session: state, redoFile: await psql(['-d', 'postgres', ...switchWal]) };
  }).catch((error: unknown) => {
    if (!(error instanceof Fault) || error.kind !== 'hang') throw error;
    throw new Fault(`${place.of(error.statement)}: ${error.message}`, error.kind, error.statement);
  });
  // We are about to trim and copy it, with rights that its server lacked.
  const [odd] = [...survey(spec.dataFolder)].find(([, each]) => !each.isFile() && !each.isDirectory()) ?? [];
  if (odd) {
    throw new RunError(`${spec.fileName}: the cluster's ${odd} is not a plain file, and cannot be restored.`);
  }
  if (redoFile) await trimWal(spec.dataFolder, redoFile);
  return session;
}

async function initdb(installation: Installation, spec: LoadSpec, signal: AbortSignal): Promise<void> {
  const program = programOf(installation, 'initdb');
  const help = await runCommand(commandAt(installation, [program, '--help']), { signal });
  // The switch for "off" came when "on" became the default.
  const off = help.output.includes('--no-data-checksums') ? ['--no-data-checksums'] : [];
  const options = ['-D', spec.dataFolder, '-U', SUPERUSER, ...(spec.checksums ? ['--data-checksums'] : off)];
  const { account } = installation;
  const sandbox = widened(installation.sandbox, { writes: [await makeFolderFor(account, spec.dataFolder)] });
  const command = commandAt({ ...installation, sandbox }, [program, ...options, ...INITDB_OPTIONS], account);
  // Its server does not free its shared memory on a signal, so we note it while that is still alive.
  let freed: Promise<void> | undefined;
  using _listener = addAbortListener(signal, () => void (freed = killServerProcesses([spec.dataFolder])));
  const { ok, output } = await runCommand(command, { signal }).finally(() => freed);
  if (ok) return;
  // The log of the server that initdb ran quotes whole scripts, so only its complaints are shown.
  const complaints = output.match(
    /(FATAL|PANIC|ERROR|DETAIL|HINT|TRAP|initdb: error): .*|^child process .*/gm,
  );
  throw new RunError(`initdb failed:\n${lastLines(complaints?.join('\n') ?? output, 6)}`);
}

/** After a clean shutdown, only the segment with the last checkpoint is needed: the one after the switch. */
async function trimWal(dataFolder: string, switchedFrom: string): Promise<void> {
  const segments = await segmentsIn(dataFolder);
  const needed = segments.find((name) => name > switchedFrom);
  if (!needed) return;
  for (const name of segments) if (name !== needed) await remove(path.join(dataFolder, 'pg_wal', name));
}

export async function segmentsIn(dataFolder: string): Promise<string[]> {
  return (await listFolder(path.join(dataFolder, 'pg_wal'))).filter((name) => /^[0-9A-F]{24}$/.test(name));
}
