import { pairsOf } from '../analysis/stopping';
import { diskState } from '../disk/disk';
import { startHelper } from '../disk/helper-session';
import { pageCacheTool } from '../disk/page-cache';
import { openRepository } from '../git/repository';
import { sweep } from '../machine/clean';
import { openPremises } from '../machine/work-area';
import { measureCase } from '../measure/compare';
import { requirePerf } from '../measure/instruments/perf';
import { sum } from '../model/collections';
import { DEFAULT_SECONDS_PER_CASE } from '../model/constants';
import { messageOf } from '../model/errors';
import { currentFailures, factsOf, isCaseDone } from '../model/facts';
import type { Plan } from '../model/plan';
import type { Machine, Run } from '../model/run';
import { estimateSampling } from '../plan/estimate';
import { requireWorkloads, type Planned } from '../plan/plan';
import { buildSides, cannotResume } from '../prepare/builds';
import { prepareHeats, reloadIfOverwritten, type Heat } from '../prepare/cases';
import { provisionDisk, templatesOf } from '../prepare/data-disk';
import { newRun, openJournal, storeRun, type Journal } from '../store/store';
import { trimCache } from '../system/cache';
import { describeMachine } from '../system/machine';
import { packageVersion } from '../system/paths';
import { processIdentity } from '../system/procfs';
import { requireTools } from '../system/tools';
import type { Host } from './services';
import { takeMachine } from './take-machine';

/** The run as it was saved, and what ended it early, if anything but an interruption did. */
export interface Conducted {
  run: Run;
  error?: unknown;
  isCancelled?: boolean;
}

export interface MorePairs {
  caseId: string;
  count: number;
}

export async function startRun({ plan, blobs }: Planned, host: Host): Promise<Conducted> {
  requireWorkloads(plan);
  await requireMachine(plan);
  const run = newRun(plan);
  await storeRun(host.home, run, blobs);
  await using journal = await openJournal(host.home, run.id, () =>
    host.emit({ type: 'saved', runId: run.id }),
  );
  return await conduct(journal, host);
}

/** Goes on from the next pair of each unfinished case, and tries failed ones again. */
export async function resumeRun(id: string, host: Host, more: MorePairs[] = []): Promise<Conducted> {
  await using journal = await openJournal(host.home, id, () => host.emit({ type: 'saved', runId: id }));
  const { run } = journal;
  if (run.status === 'complete' && more.length === 0) return { run };
  for (const { machine } of factsOf(run, 'machine')) requireSameMachine(machine);
  await requireMachine(run.plan);
  return await conduct(journal, host, more);
}

async function conduct(journal: Journal, host: Host, more: MorePairs[] = []): Promise<Conducted> {
  const { run } = journal;
  const wasComplete = run.status === 'complete';
  const now = (): string => new Date().toISOString();
  await journal.save({ type: 'start', at: now(), process: processIdentity(process.pid) ?? '' });
  let error: unknown;
  try {
    for (const { caseId, count } of more) {
      const taken = run.plan.sides.slice(1).map(({ name }) => pairsOf(run, caseId, name).ratios.length);
      await journal.save({ type: 'extend', caseId, pairs: Math.max(...taken) + count });
    }
    await measureAll(journal, host);
  } catch (caught) {
    error = host.signal.aborted ? undefined : caught;
  }
  const unfinished = run.plan.cases.filter(({ id }) => !isCaseDone(run, id));
  const isCancelled = host.signal.aborted && unfinished.length > 0;
  const hasSideFailed = currentFailures(run).length > 0;
  if (wasComplete && !hasSideFailed) {
    // An addition that was refused or cancelled is withdrawn. The pairs that it took are kept.
    for (const { id } of unfinished) await journal.save({ type: 'case-done', caseId: id, seconds: 0 });
    await journal.save({ type: 'end', at: now(), status: 'complete' });
  } else {
    const status = isCancelled ? 'interrupted' : hasSideFailed || error !== undefined ? 'failed' : 'complete';
    const message = error === undefined ? undefined : messageOf(error);
    await journal.save({ type: 'end', at: now(), status, message });
  }
  return { run, error, isCancelled };
}

async function measureAll(journal: Journal, host: Host): Promise<void> {
  const { run } = journal;
  const { plan } = run;
  const cases = plan.cases.filter(({ id }) => !isCaseDone(run, id));
  if (cases.length === 0) return;

  await using _lock = await takeMachine(`run ${run.id}`, host);
  await sweep(host.home);
  await journal.save({ type: 'machine', machine: describeMachine(), patchbench: packageVersion() });
  // Started before the builds, so that the password is asked for while the user is still there.
  await using helper = plan.disk === 'local' ? undefined : await startHelper('session', host);
  if (!helper && (await diskState()).present) {
    host.emit({
      type: 'notice',
      message: 'An earlier run left its delayed disk. "patchbench clean" takes it down.',
    });
  }

  await using repo = await openRepository(plan.repo);
  const { builder, sides } = await buildSides(repo, journal, host);
  await using premises = await openPremises(host.home);
  const heats = await prepareHeats(cases, sides, premises, journal, host);
  const inUse = [
    ...sides.map(({ build }) => build.folder),
    ...heats.flatMap(templatesOf).map(({ entry }) => entry),
  ];
  await trimCache(host.home, host.cacheCapBytes, inUse);
  if (heats.length === 0) return;

  requireSameMeaning(run, heats);
  await using dataDisk = await provisionDisk(heats, helper, premises, journal, host);
  const track = { host, journal, premises, dataDisk, pageCache: await pageCacheTool(host.home) };
  for (const [index, heat] of heats.entries()) {
    const later = heats.slice(index + 1).map(({ benchCase }) => benchCase);
    await reloadIfOverwritten(heat, heats);
    await measureCase(track, builder, heat, {
      budgetSeconds: budgetSeconds(run, later.length + 1),
      laterSeconds: later.length > 0 ? (await estimateSampling(host.home, plan, later)).leastSeconds : 0,
      position: heats.length > 1 ? `[${index + 1}/${heats.length}] ` : '',
    });
  }
}

/** What a case leaves of its share of the time limit goes to the cases after it. */
function budgetSeconds(run: Run, casesLeft: number): number {
  const limit = run.plan.conditions.timeLimitSeconds;
  if (limit === undefined) return DEFAULT_SECONDS_PER_CASE;
  return (limit - sum(factsOf(run, 'case-done').map(({ seconds }) => seconds))) / casesLeft;
}

async function requireMachine(plan: Plan): Promise<void> {
  await requireTools('build', ...(plan.disk === 'local' ? [] : (['delayed disk'] as const)));
  if (plan.conditions.profile) await requirePerf();
}

/** Release 0.1 measured without what @setup had SET or prepared. */
function requireSameMeaning(run: Run, heats: Heat[]): void {
  if (!factsOf(run, 'machine').some(({ patchbench }) => patchbench.startsWith('0.1.'))) return;
  const changed = heats.find(
    ({ benchCase, base }) =>
      base.template.session.statements.length > 0 &&
      run.samples.some(({ caseId }) => caseId === benchCase.id),
  );
  if (changed)
    throw cannotResume(
      `${changed.workload.name} was measured without the SETs of its @setup, which now apply`,
    );
}

function requireSameMachine(then: Machine): void {
  const now = describeMachine();
  for (const aspect of ['host', 'cpu', 'cores', 'kernel', 'governor'] as const) {
    if (then[aspect] !== now[aspect]) {
      throw cannotResume(`the machine's ${aspect} was ${then[aspect]}, and is now ${now[aspect]}`);
    }
  }
}
