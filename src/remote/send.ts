/** Starts a job on other machines. It then goes on there by itself. */
import path from 'node:path';
import { Readable } from 'node:stream';
import { mapValues } from 'es-toolkit';
import { openRepository, readObjects, type Repository } from '../git/repository';
import { readableFiles } from '../machine/workload-files';
import { InputError } from '../model/errors';
import { isStillLooking } from '../model/facts';
import type { Plan } from '../model/plan';
import type { Run } from '../model/run';
import type { Planned } from '../plan/plan';
import { storeJob } from '../run/job';
import type { Resumption } from '../run/record';
import type { Services } from '../run/services';
import { writePlacement, type Placement } from '../store/placement';
import { deleteRun } from '../store/store';
import { isInSystem } from '../system/open-sandbox';
import { ensureProgram, type Program } from './program';
import { decode, type Job } from './protocol';

export function reach(host: string, { signal, emit }: Pick<Services, 'signal' | 'emit'>): Promise<Program> {
  return ensureProgram(host, signal, (message) => emit({ type: 'progress', activity: 'provision', message }));
}

/** Gives the id of the run, here. */
export async function startOnHosts(
  { plan, blobs }: Planned,
  wanted: string[],
  services: Services,
): Promise<string> {
  await requirePortable(plan, wanted);
  const { home, signal, emit } = services;
  const isOpen = plan.search || plan.sustains || isStillLooking(plan);
  const hosts = wanted.slice(0, isOpen ? 1 : Math.max(1, plan.cases.length));
  if (hosts.length < wanted.length) {
    const why = isOpen ? 'chooses its cases as it goes' : 'has fewer cases than hosts';
    emit({ type: 'notice', message: `This run ${why}, so it uses only ${hosts.join(', ')}.` });
  }
  // All are made ready before any starts, so that one that lacks something leaves nothing half begun.
  await using repo = await openRepository(plan.repo, signal);
  const programs: Program[] = [];
  for (const host of hosts) programs.push(await prepareHost(host, repo, plan, services));

  const run = await storeJob({ plan, blobs }, services, false);
  const shards = hosts.map((_, index) => shardOf(run, index + 1, hosts.length));
  const encoded = mapValues(Object.fromEntries(blobs), (content) => content.toString('base64'));
  try {
    for (const [index, shard] of shards.entries()) {
      const job: Job = { run: shard, blobs: encoded };
      await programs[index]?.(['host', 'job'], { signal, input: JSON.stringify(job) });
    }
  } catch (error) {
    await deleteRun(home, run.id);
    throw error;
  }
  const placement = shards.map(({ id }, index) => ({ host: hosts[index] ?? '', id }));
  await writePlacement(home, run.id, placement);
  for (const [index, { id }] of placement.entries()) {
    await conductThere(programs[index] as Program, id, services);
  }
  return run.id;
}

export async function resumeOnHosts(
  placement: Placement,
  services: Services,
  how: Resumption,
): Promise<void> {
  for (const { host, id } of placement) await conductThere(await reach(host, services), id, services, how);
}

/** For `stop` and `confirm`. Where there are several hosts, one that has ended already is no reason to fail. */
export async function tellHosts(
  placement: Placement,
  command: string,
  services: Pick<Services, 'signal' | 'emit'>,
): Promise<void> {
  const outcomes = await Promise.allSettled(
    placement.map(async ({ host, id }) => (await reach(host, services))([command, id], services)),
  );
  const refusals = outcomes.flatMap((each) => (each.status === 'rejected' ? [each.reason as Error] : []));
  const [grave] =
    refusals.length === placement.length
      ? refusals
      : refusals.filter((each) => !(each instanceof InputError));
  if (grave) throw grave;
}

async function conductThere(
  program: Program,
  id: string,
  { sandbox, signal }: Services,
  how: Resumption = {},
): Promise<void> {
  await program(['host', 'conduct', id, sandbox, JSON.stringify(how)], { signal });
}

export function shardOf(run: Run, index: number, count: number): Run {
  if (count === 1) return run;
  const cases = run.plan.cases.filter((_, place) => place % count === index - 1);
  return { ...run, id: `${run.id}-${index}`, plan: { ...run.plan, cases, shard: { index, count } } };
}

async function requirePortable({ workloads, workRoot, shard, repo }: Plan, hosts: string[]): Promise<void> {
  if (workRoot) throw new InputError('WORKROOT is a folder of this machine. Unset it, or run here.');
  if (shard && hosts.length > 1) {
    throw new InputError('Several hosts take a shard each. Name one, or no shard.');
  }
  for (const workload of workloads) {
    const stored = Object.keys(workload.files ?? {}).map((name) =>
      path.resolve(workload.path ?? '/', '..', name),
    );
    const [file] = (await readableFiles(workload, [], [repo])).filter(
      (each) => !stored.includes(each) && !isInSystem({ masked: [] }, each),
    );
    if (!file) continue;
    throw new InputError(
      `${workload.name} names ${file}, which is not sent. Copy it and the workload to the host, and run it there.`,
    );
  }
}

async function prepareHost(host: string, repo: Repository, plan: Plan, services: Services): Promise<Program> {
  const { signal, emit } = services;
  const program = await reach(host, services);
  const answer = await program(['host', 'greet'], { signal });
  const kept = answer.split('\n').flatMap((line) => {
    const message = decode(`${line}\n`);
    return message && 'kept' in message ? message.kept : [];
  });
  const tree = plan.common?.tree ?? plan.sides[0].tree;
  if (kept.includes(tree)) return program;

  emit({ type: 'progress', activity: 'provision', message: `Sending the base to ${host}` });
  // Only what the bases that both have lack.
  const found = await readObjects(repo, kept);
  const shared = kept.filter((_, index) => found[index]).map((id) => `^${id}^{tree}`);
  const input = [tree, ...shared, ''].join('\n');
  const pack = await repo.store.bytes(['pack-objects', '--quiet', '--revs', '--stdout'], { input });
  await program(['host', 'base', tree], { signal, input: Readable.from([pack], { objectMode: false }) });
  return program;
}
