import { unique } from '../model/collections';
import { InputError } from '../model/errors';
import { currentFailures, factsOf } from '../model/facts';
import type { Run } from '../model/run';
import { hashOf } from '../system/files';
import { newRun, notChosenYet } from './store';

/** Joins shards of one matrix. Each case comes whole from one of them, with that machine's facts. */
export function mergeRuns(runs: readonly Run[]): Run {
  const [first] = runs;
  if (!first) throw new InputError('Name the runs to merge.');
  if (runs.some(({ plan }) => plan.commits)) throw new InputError('A bisection has no shards to merge.');
  const early = runs.find(({ plan }) => plan.search);
  if (early) throw notChosenYet(early);
  for (const run of runs) requireSameMatrix(first, run);
  const cases = runs
    .flatMap(({ plan }) => plan.cases)
    .sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
  if (unique(cases.map(({ id }) => id)).length < cases.length) {
    throw new InputError(
      'Two of these runs hold the same case. Give each shard once; samples of two runs are never pooled.',
    );
  }

  const missing = first.plan.matrixSize - cases.length;
  const statuses = runs.map(({ status }) => status);
  const status = statuses.includes('failed')
    ? 'failed'
    : missing === 0 && statuses.every((each) => each === 'complete')
      ? 'complete'
      : 'interrupted';
  const notes = [`Merged from ${runs.map(({ id }) => id).join(', ')}.`];
  if (missing > 0) {
    notes.push(`${missing} of the ${first.plan.matrixSize} cases are in shards that were not given.`);
  }
  const merged = newRun({
    ...first.plan,
    cases,
    shard: undefined,
    notes: unique([...runs.flatMap(({ plan }) => plan.notes), ...notes]),
  });
  const message =
    unique(runs.flatMap((run) => factsOf(run, 'end').at(-1)?.message ?? [])).join('\n') || undefined;
  return {
    ...merged,
    status,
    samples: runs.flatMap(({ samples }) => samples),
    facts: [
      ...runs.flatMap(({ facts }) => facts.filter(({ type }) => !['start', 'end', 'failure'].includes(type))),
      ...runs.flatMap(currentFailures),
      { type: 'end', at: merged.createdAt, status, message },
    ],
  };
}

function requireSameMatrix(a: Run, b: Run): void {
  const aspects = {
    sides: ({ plan }: Run): unknown => plan.sides.map(({ name, tree, settings }) => [name, tree, settings]),
    workloads: ({ plan }: Run): unknown => plan.workloads.map(({ name, text, files }) => [name, text, files]),
    conditions: ({ plan }: Run): unknown => [plan.conditions, plan.matrixSize],
  };
  for (const [name, aspectOf] of Object.entries(aspects)) {
    if (hashOf(aspectOf(a)) !== hashOf(aspectOf(b))) {
      throw new InputError(
        `Runs ${a.id} and ${b.id} have different ${name}, so they are not shards of one run. "patchbench compare" sets them side by side.`,
      );
    }
  }
}
