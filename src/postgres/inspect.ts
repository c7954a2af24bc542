import { realpath } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { RunError } from '../model/errors';
import type { Settings } from '../model/settings';
import { queryRow, readSql, type Connection } from './connection';
import { programOf } from './installation';
import type { Server } from './server';

const factsSchema = z.object({
  version: z.string(),
  assertions: z.boolean(),
  modules: z.string(),
});
export type ServerFacts = Omit<z.infer<typeof factsSchema>, 'modules'>;

/** What the server says of itself, after making sure that it is the build we meant to start. */
export async function inspectServer(server: Server, monitor: Connection): Promise<ServerFacts> {
  const { modules, ...facts } = factsSchema.parse(await queryRow(monitor, readSql('facts')));
  if (!monitor.backendPid) throw new RunError('the server that answered is not the one that was started');
  const program = await realpath(`/proc/${monitor.backendPid}/exe`);
  const isOurs =
    program === (await realpath(programOf(server, 'postgres'))) &&
    (await realpath(modules).catch(() => '')) === (await realpath(path.join(server.install, 'lib')));
  if (isOurs) return facts;
  throw new RunError(
    `the server that answered is ${program} with modules from ${modules}, not the build in ${server.install}`,
  );
}

export async function settingsOf({ client }: Connection): Promise<Settings> {
  const { rows } = await client.query<[string, string]>({ text: readSql('settings'), rowMode: 'array' });
  return Object.fromEntries(rows);
}

const OVERRIDES: Record<string, string> = { session: 'SET', database: 'ALTER DATABASE' };

/** The results will be labelled with these settings, so they must be the ones in force. */
export async function requireSettings(session: Connection, settings: Settings): Promise<void> {
  const { rows } = await session.client.query<Record<'name' | 'source' | 'actual' | 'labelled', string>>(
    readSql('overridden'),
    [settings],
  );
  const row = rows.find(({ actual, labelled }) => actual !== labelled);
  if (row) {
    throw new RunError(
      `the workload's ${OVERRIDES[row.source] ?? 'ALTER ROLE'} makes ${row.name} ${row.actual}, so the ${row.name}=${row.labelled} that was asked for would have no effect. Remove one of the two.`,
    );
  }
}

/** The server takes any name with a dot in it, in case a module defines it later. */
export async function requireKnownSettings(session: Connection, names: string[]): Promise<void> {
  const custom = names.filter((name) => name.includes('.'));
  if (custom.length === 0) return;
  const { rows } = await session.client.query<{ name: string }>(
    'SELECT lower(name) AS name FROM pg_catalog.pg_settings',
  );
  const unknown = custom.filter((name) => !rows.some((row) => row.name === name));
  if (unknown.length > 0) {
    throw new RunError(
      `no loaded module defines ${unknown.join(', ')}, so it had no effect. Check the name, or LOAD the module in @before.`,
    );
  }
}

/** Without costs. Nothing for a statement that cannot be explained now. */
export async function planOf(session: Connection, sql: string): Promise<string[] | undefined> {
  const explained = await session.client
    .query<[string]>({ text: `EXPLAIN (COSTS OFF) ${sql}`, rowMode: 'array' })
    .catch(() => undefined);
  return explained?.rows.map(([line]) => line);
}

/** Node names and relations, without conditions. */
export function shapeOf(plan: string[]): string {
  return plan
    .filter((line, index) => index === 0 || /^\s*->/.test(line))
    .map((line) => line.replace(/^\s*->\s*/, ''))
    .join(' > ');
}
