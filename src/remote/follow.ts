/** Brings a run back from its hosts as it goes on. A lost connection is made again, from the line where it stopped. */
import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from '../model/collections';
import { InputError } from '../model/errors';
import { formatDuration } from '../model/format';
import type { Run } from '../model/run';
import type { Services } from '../run/services';
import { notingProgress } from '../store/following';
import { lockJournal, readRun } from '../store/journal';
import { mergeRuns } from '../store/merge';
import { readLines, replaceJournal, type Placement } from '../store/placement';
import { parseRun } from '../store/run-format';
import { decode } from './protocol';
import { reach, shardOf } from './send';
import { Unreached } from './ssh';

const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [1000, 30_000];
const GIVE_UP_SECONDS = 600;

/** Returns when it has ended on every host. */
export async function followHosts(id: string, placement: Placement, given: Services): Promise<Run> {
  const { home } = given;
  const services = { ...given, emit: notingProgress(home, id, given.emit) };
  const run = await readRun(home, id);
  {
    await using journal = await lockJournal(home, id).catch((error: unknown) => {
      throw error instanceof InputError
        ? new InputError(`Run ${id} is being watched already, in another terminal.`)
        : error;
    });
    const [only, second] = placement;
    if (only && !second) {
      const lines = await readLines(home, id);
      await journal.truncate(sum(lines.map((line) => Buffer.byteLength(line) + 1)));
      await followHost(only, lines.length, services, async (line) => {
        await journal.appendFile(`${withRepo(line, run.plan.repo)}\n`);
        services.emit({ type: 'saved', runId: id });
      });
      await journal.datasync();
    } else {
      const shards = placement.map(async (place, index) => {
        const lines: string[] = [];
        await followHost(place, 0, services, (line) => Promise.resolve(void lines.push(`${line}\n`)));
        const header = JSON.stringify(shardOf(run, index + 1, placement.length));
        return parseRun(header, Buffer.from(lines.join('')), `${place.host}:${place.id}`).run;
      });
      await replaceJournal(home, id, mergeRuns(await Promise.all(shards)));
    }
  }
  return readRun(home, id);
}

async function followHost(
  { host, id }: Placement[number],
  known: number,
  services: Services,
  take: (line: string) => Promise<void>,
): Promise<void> {
  const { signal, emit } = services;
  let [count, heardAt, pauseMs] = [known, 0, FIRST_PAUSE_MS];
  async function onLine(text: string): Promise<void> {
    const message = decode(text);
    if (!message) return;
    [heardAt, pauseMs] = [Date.now(), FIRST_PAUSE_MS];
    if ('progress' in message)
      emit({ type: 'progress', activity: 'sample', message: `${host}: ${message.progress}` });
    if (!('line' in message)) return;
    await take(message.line);
    count++;
  }
  for (let lostAt = 0; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    try {
      const program = await reach(host, services);
      return void (await program(['host', 'follow', id, String(count)], { signal, onLine }));
    } catch (error) {
      if (!(error instanceof Unreached)) throw error;
      if (heardAt >= lostAt) lostAt = Date.now();
      if (heardAt === 0 || Date.now() - lostAt > GIVE_UP_SECONDS * 1000) {
        throw new Unreached(`${error.message} The run may well go on there. Watch it again later.`);
      }
      const message = `The connection to ${host} was lost, and the run goes on there. Trying again in ${formatDuration(pauseMs / 1000)}`;
      emit({ type: 'progress', activity: 'wait', message });
      await sleep(pauseMs, undefined, { signal });
    }
  }
}

/** A plan that a phase made there names the host's repository. */
function withRepo(line: string, repo: string): string {
  if (!line.startsWith('{"type":"plan",')) return line;
  const entry = JSON.parse(line) as { plan: object };
  return JSON.stringify({ ...entry, plan: { ...entry.plan, repo } });
}
