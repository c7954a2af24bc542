/** One side's counting server, which stays up from one candidate to the next. */
import { noop } from 'es-toolkit';
import { withStartedServer } from '../measure/ready-server';
import type { ReadyServer, Rig, ServerSpec } from '../measure/server-spec';
import { connect, type Connection } from '../postgres/connection';
import type { WorkCounter } from './work-counter';

export interface CountingServer extends AsyncDisposable {
  ready: ReadyServer;
  counter: WorkCounter;
  /** To the candidates' database. */
  connect(): Promise<Connection>;
  /**
   * Leaves nothing of the last candidate, and gives the session in which to load the next, which stays open.
   * `isPlain`: that one will leave nothing but objects in the schema public.
   */
  empty(isPlain: boolean, mustRenew?: boolean): Promise<Connection>;
}

const DATABASE = 'candidate';
/** Of each process's own memory, so that two runaways and all else stay under 2 GB. */
const MEMORY_LIMIT = ['prlimit', `--data=${640 * 2 ** 20}`];

/** Nothing happens in the background, or by the clock, that would change what a backend has to do. */
const SETTINGS = {
  fsync: 'off',
  wal_init_zero: 'off',
  wal_writer_delay: '10s',
  checkpoint_timeout: '1d',
  bgwriter_lru_maxpages: '0',
  statement_timeout: '0',
  temp_file_limit: '512MB',
  max_parallel_workers_per_gather: '0',
  // A parallel plan is run by its leader alone, which then never waits.
  max_parallel_workers: '0',
  log_min_messages: 'log',
  log_checkpoints: 'off',
  client_min_messages: 'error',
};

const DROP_ROLES = `SELECT format('DROP ROLE %s', string_agg(oid::regrole::text, ', ')) AS sql
  FROM pg_roles WHERE oid >= 16384 HAVING count(*) > 0`;

/** Dropping a schema takes a tenth of the time of a new database, until the catalogs have grown. */
const CAN_SWEEP = `SELECT pg_relation_size('pg_attribute') < 1e6 AND NOT EXISTS (SELECT FROM pg_roles WHERE oid >= 16384)
  AND NOT EXISTS (SELECT FROM pg_namespace WHERE nspname !~ '^(pg_|public$|information_schema$)') AS can`;
const SWEEP = 'DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO PUBLIC';

export async function startCountingServer(
  rig: Rig,
  spec: ServerSpec,
  counter: WorkCounter,
): Promise<CountingServer> {
  const { settings } = spec.on;
  const own: ServerSpec = {
    ...spec,
    on: {
      ...spec.on,
      settings: {
        ...settings,
        ...SETTINGS,
        ...(settings.io_method && { io_method: 'sync' }),
        ...spec.on.side.settings,
      },
    },
    start: { env: counter.env, launcher: MEMORY_LIMIT },
  };
  let release = noop;
  let running: Promise<void> | undefined;
  const ready = await new Promise<ReadyServer>((resolve, reject) => {
    running = withStartedServer({ ...rig, timeoutSeconds: Infinity }, own, (started) => {
      resolve(started);
      return new Promise<void>((done) => (release = done));
    }).catch(reject);
  });
  const { client } = ready.session;
  let loader: Connection | undefined;
  let wasPlain = false;
  async function sweep({ client: own }: Connection): Promise<boolean> {
    await own.query('DISCARD ALL');
    return !!(await own.query<{ can: boolean }>(CAN_SWEEP)).rows[0]?.can && !!(await own.query(SWEEP));
  }
  async function renew(): Promise<Connection> {
    await loader?.[Symbol.asyncDispose]();
    await client.query(`DROP DATABASE IF EXISTS ${DATABASE}`);
    for (const { sql } of (await client.query<{ sql: string }>(DROP_ROLES)).rows) await client.query(sql);
    await client.query(`CREATE DATABASE ${DATABASE} STRATEGY file_copy`);
    return connect(ready.server, DATABASE);
  }
  return {
    ready,
    counter,
    connect: () => connect(ready.server, DATABASE),
    async empty(isPlain, mustRenew) {
      if (!loader || !wasPlain || mustRenew || !(await sweep(loader).catch(() => false))) {
        loader = await renew();
      }
      wasPlain = isPlain;
      ready.probe.reset({ seedsStatements: true });
      return loader;
    },
    async [Symbol.asyncDispose]() {
      release();
      await running;
    },
  };
}
