/** An option that would have no effect on these workloads is refused, since the report would be labelled with it. */
import { control } from '../model/controls';
import { InputError } from '../model/errors';
import { formatList } from '../model/format';
import { JUDGED_NAMES, judgedMetric } from '../model/metrics';
import { countsInstructions, valueOrDefault, type Options } from '../model/options';
import type { Case, Plan } from '../model/plan';
import { usesVariable } from '../workload/headers';
import { isCountable, isPgbench, queryNamed, type Workload } from '../workload/parse';
import { assignmentsTo } from '../workload/setup';

/** A SET in the workload would win over the setting that a case or side is labelled with. */
export function requireSettingsInForce(workload: Workload, matrix: Case[], sides: Plan['sides']): void {
  const labels = [...matrix.filter((each) => each.workload === workload.name), ...sides].map(
    ({ settings }) => settings,
  );
  for (const { name, value, line } of workload.queries.flatMap(({ assignments }) => assignments)) {
    const label = labels.find((settings) => (settings[name] ?? value).toLowerCase() !== value.toLowerCase());
    if (!label) continue;
    throw new InputError(
      `${workload.fileName}:${line}: this sets ${name} to ${value}, so the ${name}=${label[name]} that was asked for would have no effect. Remove one of the two.`,
    );
  }
}

export function requireOptionsToApply(conditions: Options, workloads: Workload[]): void {
  if (conditions.clients && !workloads.some(isPgbench)) {
    throw new InputError(
      'A number of clients applies only to pgbench workloads, such as pgbench_select. Add one, or leave it out.',
    );
  }
  const brief = conditions.durationsSeconds && workloads.find((each) => !isPgbench(each));
  if (brief) {
    throw new InputError(
      `Only a pgbench load can be sustained, and ${brief.name} is none. Put "-- @pgbench" above its transaction, or leave out ${control('--duration')}.`,
    );
  }
  const unused = Object.keys(conditions.variables ?? {}).find(
    (name) => !workloads.some((each) => usesVariable(each, name)),
  );
  if (unused && workloads.length > 0) {
    throw new InputError(`No workload refers to :${unused}. Check the variable's name.`);
  }
  const named = workloads.flatMap(({ queries }) => queries.flatMap(({ query }) => query ?? []));
  const unknown = conditions.queries?.find((name) => !workloads.some((each) => queryNamed(each, name)));
  if (unknown) {
    throw new InputError(
      `No workload has a @measure named ${unknown}. ${named.length > 0 ? `There are ${formatList(named)}.` : 'Leave the name out.'}`,
    );
  }
  for (const workload of workloads) {
    requireVariablesInForce(workload, conditions);
    requireMetrics(workload, conditions);
  }
}

/** One \set gives the usual value, and yields to the axis. A second would win over it. */
function requireVariablesInForce(
  { text, fileName, variables, timed, unsetVariables }: Workload,
  conditions: Options,
): void {
  const given = Object.keys({ ...variables, ...conditions.variables });
  for (const [name, line] of unsetVariables) {
    if (given.includes(name)) continue;
    throw new InputError(
      `${fileName}:${line}: nothing sets :${name}. Give its value with ${control('--var')}, as in ${name}=10.`,
    );
  }
  for (const name of given) {
    const [first, second] = text.matchAll(assignmentsTo(name));
    const winner =
      second ??
      (first && timed.kind === 'pgbench' && timed.scripts.some((script) => script.text?.includes(first[0]))
        ? first
        : undefined);
    if (!winner) continue;
    const line = text.slice(0, winner.index).split('\n').length;
    throw new InputError(
      `${fileName}:${line}: this sets ${name}, so varying it would have no effect. Remove the line.`,
    );
  }
}

/** What recovery does is done by no session, and the server does not count it in time. */
const OF_RECOVERY = ['elapsed', 'cpu', 'wal'];

function requireMetrics(workload: Workload, conditions: Options): void {
  const { name, metrics = {}, queries } = workload;
  const metric = valueOrDefault(conditions, 'metric');
  const remedy = 'Leave it out, or lead by another metric.';
  const isOwn = Object.hasOwn(metrics, metric);
  if (!isOwn && !JUDGED_NAMES.includes(metric)) {
    throw new InputError(
      `${name} has no metric ${metric}. Use one of ${[...JUDGED_NAMES, ...Object.keys(metrics)].join(', ')}.`,
    );
  }
  if (judgedMetric(metric, metrics).isPgbenchOnly && !isPgbench(workload)) {
    throw new InputError(
      `Only pgbench workloads have the metric ${metric}, and ${name} is not one. ${remedy}`,
    );
  }
  if (!isOwn && !OF_RECOVERY.includes(metric) && queries.some(({ timed }) => timed.kind === 'replay')) {
    throw new InputError(`${name} times recovery, which has no metric ${metric}. ${remedy}`);
  }
  if (!isOwn && metric.startsWith('program_') && !queries.every(({ timed }) => timed.kind === 'shell')) {
    throw new InputError(
      `Only workloads with @shell have the metric ${metric}, and ${name} is not one. ${remedy}`,
    );
  }
  if (countsInstructions(conditions) && (!isCountable(workload) || conditions.durationsSeconds)) {
    throw new InputError(
      `Instructions can be counted only for a fixed job in fixed sessions of one server, and ${name} is none. Leave out the workload, or the instructions.`,
    );
  }
}
