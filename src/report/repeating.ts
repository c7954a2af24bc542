/** What a reader of the reply needs in order to run it again. */
import { omitBy } from 'es-toolkit';
import { commitsOf, forRepeating } from '../model/facts';
import { formatSettings, formatTypedCommand } from '../model/format';
import { flagsOf, OPTION_LIST } from '../model/options';
import type { Plan } from '../model/plan';
import { verbatim, WIDTH, wrap } from './plain-text';

const MOST_SQL_LINES = 60;

export function sqlBlocks({ workloads }: Plan): string[][] {
  return workloads.map(({ name, text, files = {} }) => {
    const lines = text.split('\n').map(verbatim).filter(Boolean);
    const missing = [
      ...(lines.length > MOST_SQL_LINES ? [`${lines.length - MOST_SQL_LINES} more lines`] : []),
      ...Object.keys(files),
    ];
    return [
      ...wrap(`${name}.sql:`),
      ...lines.slice(0, MOST_SQL_LINES).map((line) => `  ${line}`),
      ...(missing.length > 0 ? wrap(`(The run's recipe also has ${missing.join(', ')}.)`, '  ') : []),
    ];
  });
}

function sideWords(plan: Plan): string[] {
  const {
    sides: [base, ...others],
    common,
  } = plan;
  if (plan.commits) return ['bisect', ...plan.sides.map(({ commit = '' }) => commit.slice(0, 10))];
  const commits = commitsOf(plan);
  const main = others.find(({ name }) => name === (commits.at(-1) ?? 'patch'));
  const extras = others.filter((side) => side !== main && !commits.includes(side.name));
  return [
    plan.queryPlans?.isAlone ? 'plans' : 'run',
    ...(main?.diff ? ['PATCH'] : []),
    ...['--base', (base.commit ?? base.tree).slice(0, 10)],
    ...(commits.length > 0 ? ['--each-commit'] : []),
    ...formatSettings(main?.settings ?? {}).flatMap((setting) => ['--patch-set', setting]),
    ...extras.flatMap(({ name, diff, settings }) => {
      const specs = [
        ...(diff ? ['PATCH'] : []),
        ...formatSettings(settings).map((setting) => `set:${setting}`),
      ];
      return specs.length > 0 ? specs.flatMap((spec) => ['--side', `${name}=${spec}`]) : ['--noise'];
    }),
    ...(common ? ['--common-patch', 'COMMON'] : []),
  ];
}

export function repeatLines(plan: Plan): string[] {
  const { workloads, conditions } = forRepeating(plan);
  const words = [
    ...sideWords(plan),
    ...(plan.queryPlans?.isAlone && !plan.queryPlans.isOfWorkloads ? [] : workloads).flatMap(({ name }) => [
      '--workload',
      `${name}.sql`,
    ]),
    ...flagsOf(
      omitBy(conditions, (value, name) =>
        OPTION_LIST.some((option) => option.name === name && option.default === value),
      ),
    ),
  ];
  // A flag stays on the line of its value.
  const parts: string[][] = [];
  for (const word of words) parts.push(word.startsWith('--') ? [word] : [...(parts.pop() ?? []), word]);
  const lines = ['  patchbench'];
  for (const part of parts.map(formatTypedCommand)) {
    const last = lines.pop() ?? '';
    lines.push(
      ...(last.length + part.length + 3 <= WIDTH ? [`${last} ${part}`] : [`${last} \\`, `    ${part}`]),
    );
  }
  return ['To repeat it:', ...lines];
}
