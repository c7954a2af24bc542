import { readFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { pickBy } from 'es-toolkit';
import type { Client } from 'pg';
import { holdWithin } from '../system/guarded-files';
import { packageFile } from '../system/paths';
import { outerPid } from '../system/sandbox';
import { DATABASE, PORT, SUPERUSER, type Installation } from './installation';

export interface Connection extends AsyncDisposable {
  client: Client;
  socket: Socket;
  /** As we know it: for /proc, signals and pinning. */
  backendPid: number;
  /** As the server knows it: for SQL, and for code that runs in it. */
  innerPid: number;
}

export async function connect(
  installation: Installation & { pid?: number },
  database = installation.database ?? DATABASE,
): Promise<Connection> {
  // Loaded late, like the archive readers, because a lens or a report does not need it.
  const { default: pg } = await import('pg');
  const socket = new Socket();
  // The server could make its socket a link to one of the user's own.
  using held = holdWithin([installation.socketFolder], `${installation.socketFolder}/.s.PGSQL.${PORT}`);
  const dial = socket.connect.bind(socket);
  socket.connect = () => dial(held.path);
  const client = withoutPgVariables(
    () =>
      new pg.Client({
        host: installation.socketFolder,
        port: PORT,
        user: SUPERUSER,
        // Without one, pg would give a server that asks whatever ~/.pgpass has.
        password: 'none',
        database,
        options: '-c application_name=patchbench',
        client_encoding: 'UTF8',
        stream: () => socket,
      }),
  );
  // A lost connection also fails the query in progress, which is where it is reported.
  client.on('error', () => undefined);
  await client.connect();
  const innerPid = (client as Client & { processID: number }).processID;
  return {
    client,
    socket,
    backendPid: (installation.pid && outerPid(installation.pid, innerPid)) ?? 0,
    innerPid,
    // The socket closes only when the backend has exited, so its counts are in by then.
    [Symbol.asyncDispose]: () => client.end(),
  };
}

/** pg takes from them whatever is not given, and has no way to give "nothing". */
function withoutPgVariables<T>(make: () => T): T {
  const hidden = pickBy(process.env, (_, name) => String(name).startsWith('PG'));
  for (const name of Object.keys(hidden)) delete process.env[name];
  try {
    return make();
  } finally {
    Object.assign(process.env, hidden);
  }
}

export async function queryRow(connection: Connection, sql: string, ...values: unknown[]): Promise<unknown> {
  return (await connection.client.query(sql, values)).rows[0] as unknown;
}

export function readSql(name: string): string {
  return readFileSync(packageFile('src/postgres/sql', `${name}.sql`), 'utf8');
}
