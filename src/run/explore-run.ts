/** Explores each of a run's sides in turn, from where an earlier start of the job left off. */
import { mapValues } from 'es-toolkit';
import { progressOf, secondsExplored } from '../analysis/explored';
import { exploreSide } from '../explore/explore-side';
import type { Found } from '../explore/hand-over';
import { countableChanges } from '../measure/changed-lines';
import { requireCoverage } from '../meson/coverage';
import { RunError } from '../model/errors';
import type { Progress } from '../model/exploration';
import { factsOf, lastFact } from '../model/facts';
import { valueOrDefault } from '../model/options';
import { progressText } from '../report/explored';
import { ensureSurvey } from '../search/survey';
import type { Journal } from '../store/journal';
import { isCalledToConfirm } from '../store/store';
import { loadCatalogue } from '../workload/catalogue';
import { isPlain, parseWorkload } from '../workload/parse';
import type { Holdings } from './services';
import { buildChanged } from './suggest';

export async function exploreRun(holdings: Holdings, journal: Journal, seconds: number): Promise<void> {
  const { repo, builder, home, emit } = holdings;
  const { run } = journal;
  const { plan } = run;
  await requireCoverage(builder.toolchain);
  const [base, ...built] = await buildChanged(holdings, plan);
  const sides = built.filter((side) => countableChanges(side).length > 0);
  if (sides.length === 0) throw new RunError("no side changes the server's code");
  const catalogue = (await loadCatalogue(repo.root)).workloads.filter((each) => isPlain(each) && !each.path);
  let isCalledOff = false;

  for (const [index, side] of sides.entries()) {
    const earlier = progressOf(run).find((each) => each.side === side.name);
    const finds = factsOf(run, 'found', { side: side.name });
    const leads = lastFact(run, 'plans', { side: side.name })?.leads ?? [];
    if (earlier?.isDone || isCalledOff) continue;
    const changes = countableChanges(side);
    const survey = await ensureSurvey(holdings, base, { workloads: catalogue, changes });
    emit({ type: 'progress', activity: 'explore', message: `Building ${side.name} to count its work` });
    await exploreSide({
      ...{ ...holdings, base, side, survey, catalogue, changes },
      chosen: [
        ...finds.map(({ workload: name, text }) => ({ name, text })),
        ...leads.map((text, place) => ({ name: `changed_plan_${place + 1}`, text })),
        ...plan.workloads,
      ]
        .map(parseWorkload)
        .filter(({ durationSeconds }) => !durationSeconds),
      largestFound: Math.max(0, ...finds.flatMap(({ kind, ratio }) => (kind === 'loss' ? ratio : []))),
      variables: firstValuesOf(plan.conditions.variables),
      settings: firstValuesOf(plan.conditions.settings),
      // The same candidates again would show nothing new.
      seed: valueOrDefault(plan.conditions, 'seed') + (earlier?.candidates ?? 0),
      seconds: (seconds - secondsExplored(run)) / (sides.length - index),
      isHunt: plan.explores === 'hunt',
      needsWorkload: plan.workloads.length + finds.length === 0,
      isCalledOff: async () => (isCalledOff ||= await isCalledToConfirm(home, run.id)),
      async report(own) {
        const progress = { side: side.name, ...added(own, earlier) };
        await journal.save({ type: 'explored', ...progress });
        const message = `Exploring${sides.length > 1 ? ` ${side.name}` : ''}: ${progressText(progress)}`;
        emit({
          type: 'progress',
          activity: 'explore',
          message,
          remainingSeconds: Math.max(0, seconds - secondsExplored(run)),
        });
      },
      keep: (found) => keepFind(journal, side.name, found),
    });
  }
}

/** Of each axis, only the first value is explored. */
export function firstValuesOf(axes: Record<string, string[]> = {}): Record<string, string> {
  return mapValues(axes, ([first = '']) => first);
}

/** It gets a name of its own. */
export function keepFind(journal: Journal, side: string, found: Found): Promise<void> {
  const workload = `${found.workload}_${factsOf(journal.run, 'found', { kind: found.kind }).length + 1}`;
  return journal.save({ type: 'found', ...found, side, workload });
}

function added<T extends Omit<Progress, 'side'>>(own: T, earlier?: Progress): T {
  if (!earlier) return own;
  return {
    ...own,
    seconds: own.seconds + earlier.seconds,
    candidates: own.candidates + earlier.candidates,
    crashes: own.crashes + earlier.crashes,
    leads: Math.max(own.leads, earlier.leads),
    branchesTaken: Math.max(own.branchesTaken, earlier.branchesTaken),
  };
}
