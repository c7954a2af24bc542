/** What a reader of the reply needs in order to run it again. */
import { omit, omitBy } from 'es-toolkit';
import { findFor } from '../analysis/explored';
import { unique } from '../model/collections';
import { commitsOf, forRepeating } from '../model/facts';
import { formatSettings, formatTypedCommand } from '../model/format';
import { flagsOf, OPTION_LIST } from '../model/options';
import type { Plan, WorkloadFile } from '../model/plan';
import type { Result } from '../model/result';
import { isSwept, writeValues } from '../model/sweep';
import { verbatim, WIDTH, wrap } from './plain-text';

const MOST_SQL_LINES = 60;
const LONGEST_FILES = 54;

/** In place of a command that is too long or too wide. */
export const BY_RECIPE = ['To repeat it, ask for its recipe: patchbench run --recipe FILE'];

export function sqlBlocks(workloads: WorkloadFile[]): string[][] {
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
  const [versions, swept] = [others.filter(({ origin }) => origin?.versionsIn), others.filter(isSwept)];
  const last = others.filter(({ name }) => name === (commits.at(-1) ?? 'patch'));
  const own = [versions, swept, last].find(({ length }) => length > 0) ?? [];
  const extras = others.filter((side) => !own.includes(side) && !commits.includes(side.name));
  const settings = unique(own.flatMap((side) => Object.keys(side.settings))).map((name) =>
    writeValues(name, unique(own.flatMap((side) => side.settings[name] ?? []))),
  );
  return [
    plan.queryPlans?.isAlone ? 'plans' : 'run',
    ...(own[0]?.diff || versions[0]
      ? namesOr('PATCH', own[0]?.origin?.versionsIn ?? own[0]?.origin?.files)
      : []),
    ...['--base', (base.commit ?? base.tree).slice(0, 10)],
    ...(commits.length > 0 ? ['--each-commit'] : []),
    ...(versions.length > 0 ? ['--versions'] : []),
    ...settings.flatMap((setting) => ['--patch-set', setting]),
    ...extras.flatMap((side) => {
      const { name, diff, origin } = side;
      const specs = [
        ...(origin?.rev
          ? [`rev:${origin.rev.slice(0, 10)}`, ...origin.files]
          : diff
            ? namesOr(`${name}.patch`, origin?.files)
            : []),
        ...formatSettings(side.settings).map((setting) => `set:${setting}`),
      ];
      return specs.length > 0 ? specs.flatMap((spec) => ['--side', `${name}=${spec}`]) : ['--noise'];
    }),
    ...(common ? ['--common-patch', 'COMMON'] : []),
  ];
}

/** A side that was made of a working tree, a revision or a recipe has no files. */
function namesOr(standIn: string, files: string[] = []): string[] {
  return files.length > 0 && files.join().length <= LONGEST_FILES ? files : [standIn];
}

/** What a review found, only a review finds again. Naming its other workloads would keep it from looking. */
export function repeatLinesOf(result: Result, workloads: WorkloadFile[], printed = workloads): string[] {
  const { plan } = result;
  if (plan.queryPlans?.isAlone || !plan.workloads.some(({ name }) => findFor(result, name))) {
    return repeatLines(plan, workloads, printed);
  }
  const own = printed.filter(({ path }) => path);
  // The limit is what looking has left.
  const conditions = omit(plan.conditions, ['timeLimitSeconds']);
  return repeatLines({ ...plan, conditions }, own, own, own.length > 0 ? ['--hunt'] : []);
}

/** Of `workloads`, those that are `printed` are named as files. */
export function repeatLines(
  plan: Plan,
  workloads = plan.workloads,
  printed = workloads,
  flags: string[] = [],
): string[] {
  const { conditions } = forRepeating(plan);
  const isOfOurQueries = plan.queryPlans?.isAlone && !plan.queryPlans.isOfWorkloads;
  const words = [
    ...sideWords(plan),
    ...(isOfOurQueries ? [] : workloads).flatMap((each) => [
      '--workload',
      printed.includes(each) ? `${each.name}.sql` : each.name,
    ]),
    ...flags,
    ...flagsOf(
      omitBy(conditions, (value, name) =>
        OPTION_LIST.some((option) => option.name === name && option.default === value),
      ),
    ),
  ];
  // A flag stays on the line of its value.
  const parts: string[][] = [];
  for (const word of words) {
    parts.push(
      parts.at(-1)?.length === 1 && parts.at(-1)?.[0]?.startsWith('--') && !word.startsWith('--')
        ? [...(parts.pop() ?? []), word]
        : [word],
    );
  }
  const lines = ['  patchbench'];
  for (const part of parts.map(formatTypedCommand)) {
    const last = lines.pop() ?? '';
    lines.push(
      ...(last.length + part.length + 3 <= WIDTH ? [`${last} ${part}`] : [`${last} \\`, `    ${part}`]),
    );
  }
  return ['To repeat it:', ...lines];
}
