import { partition } from 'es-toolkit';
import { AXIS_LIST } from '../model/axes';
import { groupBy, unique } from '../model/collections';
import { factsOf } from '../model/facts';
import type { Comparison, Result } from '../model/result';
import { caseLabel, fullCaseLabel } from './cases';
import { diskText } from './disk';
import { table } from './markdown';
import { setupLines, sideLines, subjectOf } from './setup';
import { figureText, intervalText, samplingText, verdictLabel } from './wording';

/** Of a cell beside another, so that both fit. */
const LONGEST_CELL = 40;

/** In Markdown: how two runs' conditions differ, then their results. No ratio is taken across runs. */
export function compareRuns(a: Result, b: Result): string {
  const rows = (left: Map<string, string>, right: Map<string, string>): string[][] =>
    unique([...left.keys(), ...right.keys()]).map((key) => [
      key,
      left.get(key) ?? '-',
      right.get(key) ?? '-',
    ]);
  const differing = rows(conditionsOf(a), conditionsOf(b)).filter(([, left, right]) => left !== right);
  const [brief, long] = partition(differing, ([, ...cells]) =>
    cells.every((cell) => cell.length <= LONGEST_CELL),
  );
  // Single cases of one workload are set side by side even if their conditions differ: that is the question.
  const isSingle = [a, b].every(({ plan }) => plan.cases.length === plan.workloads.length);
  const resultsOf = ({ comparisons, plan }: Result): Map<string, string> =>
    new Map(
      comparisons.map((each) => [
        `${isSingle ? caseLabel(plan, each) : fullCaseLabel(each)} [${each.side}]`,
        outcome(each),
      ]),
    );
  return [
    '# Two runs compared',
    table(['Run', 'Started', 'Of', 'Id'], [identity('A', a), identity('B', b)]),
    '## Conditions that differ',
    differing.length > 0 ? table(['', 'A', 'B'], brief) : 'None.',
    ...long.map(([label = '', left = '', right = '']) =>
      table(
        ['', label],
        [
          ['A', left],
          ['B', right],
        ],
      ),
    ),
    '## Results',
    table(['Case', 'A', 'B'], rows(resultsOf(a), resultsOf(b))) || 'None yet.',
  ]
    .filter(Boolean)
    .join('\n\n')
    .concat('\n');
}

function identity(letter: string, { createdAt, plan, id }: Result): string[] {
  return [letter, `${createdAt.slice(0, 19).replace('T', ' ')} UTC`, subjectOf(plan), id];
}

function outcome(comparison: Comparison): string {
  return `${figureText(comparison)} ${verdictLabel(comparison)} (${intervalText(comparison)})`;
}

function conditionsOf(result: Result): Map<string, string> {
  const { plan, comparisons } = result;
  const servers = factsOf(result, 'server');
  // The servers' settings, and the rows, say more than these two do.
  const axes = AXIS_LIST.flatMap(({ name }) =>
    name === 'settings' || name === 'variables' ? [] : name === 'size' ? ('rows' as const) : name,
  );
  const lines: [string, string][] = [
    ...sideLines(plan).map(([name, text]): [string, string] => [`Side ${name}`, text]),
    ...setupLines(result, []),
    ...servers.flatMap(({ version, settings }) => Object.entries({ Version: version, ...settings })),
    ...axes.flatMap((axis) =>
      plan.cases.map(({ [axis]: value = '-' }): [string, string] => [
        axis,
        typeof value === 'object' ? value.name : String(value),
      ]),
    ),
    ...plan.cases.flatMap(({ variables = {} }) =>
      Object.entries(variables).map(([name, value]): [string, string] => [`:${name}`, value]),
    ),
    ...comparisons.map((each): [string, string] => ['Disk', diskText(each)]),
    ...comparisons.map((each): [string, string] => ['Sampling', samplingText(each)]),
    ...plan.workloads.map(({ name, text }): [string, string] => [
      `SQL of ${name}`,
      text.replace(/--.*/g, '').replace(/\s+/g, ' ').trim(),
    ]),
  ];
  const groups = [...groupBy(lines, ([label]) => label)];
  return new Map(groups.map(([label, group]) => [label, unique(group.map(([, text]) => text)).join('; ')]));
}
