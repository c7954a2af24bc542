import path from 'node:path';
import type { Account, Command } from '../system/processes';
import { confine, widened, type Sandbox } from '../system/sandbox';

export const PORT = 5432;
export const SUPERUSER = 'postgres';
export const DATABASE = 'bench';

/** An installed PostgreSQL, and who runs it where. */
export interface Installation {
  install: string;
  socketFolder: string;
  account?: Account;
  sandbox?: Sandbox;
  /** The cluster that it works on, if it has one. */
  dataFolder?: string;
  /** The workload's, if it is not ours. */
  database?: string;
}

/**
 * A command of the installation, in an environment that the user's PG variables do not reach. In a sandbox it
 * always runs under the server's account, and otherwise under `account`.
 */
export function commandAt(
  installation: Installation,
  argv: string[],
  account?: Account,
  { cwd = installation.socketFolder, env }: Pick<Command, 'cwd' | 'env'> = {},
): Command {
  const cleared = Object.keys(process.env).filter((name) => /^(PG|PSQL|LC_|LANG)/.test(name));
  const all = {
    ...Object.fromEntries(cleared.map((name) => [name, undefined])),
    ...environmentFor(installation),
    PGHOST: installation.socketFolder,
    PGPORT: String(PORT),
    PGUSER: SUPERUSER,
    PGDATABASE: installation.database ?? DATABASE,
    PGCLIENTENCODING: 'UTF8',
    // A script may well empty it, so it is never the user's own, and never unset.
    PGDATA: installation.dataFolder ?? path.join(installation.socketFolder, 'data'),
    ...env,
  };
  return confine({ argv, cwd, env: all }, { sandbox: sandboxOf(installation), account });
}

/** Of all clusters, it can write only its own. */
export function sandboxOf({ sandbox, socketFolder, dataFolder }: Installation): Sandbox | undefined {
  const own = dataFolder ? [dataFolder, scriptFolderOf(dataFolder)] : [];
  return widened(sandbox, { writes: [socketFolder, ...own] });
}

/** Where a sample's shell commands run. It is on the disk under test. */
export function scriptFolderOf(dataFolder: string): string {
  return `${dataFolder}-script`;
}

export function programOf(installation: Installation, name: string): string {
  return path.join(installation.install, 'bin', name);
}

/** `preload` is a library to load before all others. */
export function environmentFor({ install }: Installation, preload?: string): Record<string, string> {
  const libraries = [
    path.join(install, 'lib'),
    preload && path.dirname(preload),
    process.env.LD_LIBRARY_PATH,
  ];
  return {
    PATH: `${path.join(install, 'bin')}:${process.env.PATH}`,
    LD_LIBRARY_PATH: libraries.filter(Boolean).join(':'),
    // By its name alone, because LD_PRELOAD cannot hold a path with a space.
    ...(preload && { LD_PRELOAD: path.basename(preload) }),
    LC_ALL: 'C',
    TZ: 'UTC',
  };
}
