/** A streaming standby of a sample's server, on a copy of the same data. */
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { prewarm } from '../postgres/buffers';
import { connect, type Connection } from '../postgres/connection';
import { PORT, SUPERUSER } from '../postgres/installation';
import { withServer } from '../postgres/server';
import { childrenOf, readKernelFile } from '../system/procfs';
import type { ReadyServer, Standby } from './server-spec';

/** Added to a server's number, for its standby's socket and copy of the data. */
const STANDBY_PLACE = 1000;

export async function withStandby<T>(
  primary: ReadyServer,
  work: (standby: Standby) => Promise<T>,
): Promise<T> {
  const { on, place, dataDisk, workArea, signal, start, prepared } = primary;
  const cluster = dataDisk.clusterFor(on.dataset, STANDBY_PLACE + (place?.copy ?? 0));
  await cluster.restore(signal);
  await writeFile(path.join(cluster.folder, 'standby.signal'), '');
  const options = {
    ...on.installation,
    database: prepared.workload.database,
    socketFolder: await workArea.socketFolder(STANDBY_PLACE + (place?.index ?? 0)),
    dataFolder: cluster.folder,
    settings: {
      ...on.settings,
      primary_conninfo: `host=${primary.server.socketFolder} port=${PORT} user=${SUPERUSER}`,
      wal_receiver_create_temp_slot: 'on',
    },
    ...start,
  };
  return await withServer(options, signal, async (server) => {
    await using sender = await connect(primary.server, 'postgres');
    await using watcher = await connect(server, 'postgres');
    await sender.client.query('SET synchronous_commit = local');
    /** Asks more rarely as time goes on, which keeps both the error and the cost of asking near a thousandth. */
    async function until(condition: string, ...values: string[]): Promise<void> {
      const begun = performance.now();
      const query = { name: condition.slice(0, 60), text: `SELECT WHERE ${condition}`, values };
      while (!(await watcher.client.query(query)).rowCount) {
        await sleep(1 + (performance.now() - begun) / 1000);
      }
    }
    const standby: Standby = {
      server,
      dataFolder: cluster.folder,
      startupPid:
        childrenOf(server.pid).find((pid) => / startup/.test(readKernelFile(`/proc/${pid}/cmdline`) ?? '')) ??
        0,
      markWal: () => markWal(sender),
      awaitReceived: (position) => until('pg_last_wal_receive_lsn() > $1', position),
      awaitReplayed: (position) => until('pg_last_wal_replay_lsn() >= $1', position),
      async pause() {
        await watcher.client.query('SELECT pg_wal_replay_pause()');
        await until("pg_get_wal_replay_pause_state() = 'paused'");
      },
      resume: async () => void (await watcher.client.query('SELECT pg_wal_replay_resume()')),
    };
    await standby.awaitReplayed(await standby.markWal());
    await prewarm(server, prepared.benchCase.cache === 'warm' ? 'everything' : 'catalogs');
    return await work(standby);
  });
}

/** The insert position may lie past the last record, and be unflushed. This one is a record's end, and is sent. */
async function markWal({ client }: Connection): Promise<string> {
  const { rows } = await client.query<{ position: string }>(
    "SELECT pg_logical_emit_message(true, 'patchbench', '') AS position",
  );
  return rows[0]?.position ?? '';
}

export function bytesBetween(from: string, to: string): number {
  const offsetOf = (position: string): number =>
    position.split('/').reduce((high, part) => high * 2 ** 32 + parseInt(part, 16), 0);
  return offsetOf(to) - offsetOf(from);
}
