/** The text for mail: what happened, the figures, what qualifies them, and how to repeat it. */
import { findFor } from '../analysis/explored';
import { isChange } from '../analysis/leading';
import { groupBy, sum, unique } from '../model/collections';
import { formatChange } from '../model/format';
import type { Comparison, MetricComparison, Result } from '../model/result';
import { bisectionReport } from './bisection';
import { conditionsOf, inPlannedOrder } from './cases';
import { diskText, needsLatencyCurve, SIMULATION_CAVEAT } from './disk';
import { borneOut, scriptBlocks } from './explored';
import { amountsText, judgedMetrics, metricTitle } from './metrics';
import { outcomeLines } from './outcome';
import { functionTables, joinBlocks, labelled, resultLines, verbatim, wrap } from './plain-text';
import { planBlocks } from './query-plans';
import { repeatLines, sqlBlocks } from './repeating';
import { leadSentence } from './reply-lead';
import { figureLines, partsOf, titleOf } from './reply-table';
import { crossingsOf, crossingText, seriesOf } from './series';
import { noteLines, setupLines, sideLines } from './setup';
import { summaryLines } from './summary';
import { scalingText, sustainedLines } from './sustained';
import { boundsText, changeText, failureMessages, reachText, samplingText } from './wording';

/** Above the SQL, for up to a dozen comparisons. Findings that do not fit come after it. */
const MOST_LINES = 45;
const FEW = 3;

export function replyReport(result: Result): string {
  const { plan, comparisons } = result;
  if (result.kind === 'bisection') return bisectionReport(result);
  const io = inPlannedOrder(result).filter(({ cache }) => cache === 'cold');
  const ioLines = io.flatMap((each) => [
    ...(partsOf(result, each).join() === each.workload ? [] : wrap(`${partsOf(result, each).join(', ')}:`)),
    ...resultLines(each),
  ]);
  const failures = unique(failureMessages(result));
  const top = [
    wrap(leadSentence(result), '', '').filter(Boolean),
    figureLines(result),
    failures.flatMap((message) => wrap(`FAILED: ${message}`)),
    io.length <= FEW ? ioLines : [],
    comparisons[0] ? sustainedLines(comparisons[0]) : [],
    [...crossingLines(result), ...movedLines(result)],
    [...labelled(summaryLines(result, true)), ...explanationLines(result)],
    needsLatencyCurve(result) ? wrap(SIMULATION_CAVEAT, '', '') : [],
  ];
  let room =
    MOST_LINES +
    Math.max(0, comparisons.length - 12) -
    1 -
    sum([outcomeLines(result), ...top].map(({ length }) => length && length + 1));
  const shown = [...borneOut(result), ...result.failures].map(({ workload }) => workload);
  const unshown = {
    ...plan,
    workloads: plan.workloads.filter(({ name }) => !(shown.includes(name) && findFor(result, name))),
  };
  const findings = findingBlocks(result);
  const early = findings.filter(({ lines }) => (room -= lines.length) >= 2);
  const late = findings.slice(early.length);
  return joinBlocks([
    outcomeLines(result),
    ...scriptBlocks(result, 'losses'),
    ...top,
    [
      ...early.flatMap(({ lines }) => lines),
      ...(late.length > 0
        ? wrap(`See also, below the SQL: ${late.map(({ code }) => code).join(', ')}`, '! ')
        : []),
    ],
    ...planBlocks(result),
    ...scriptBlocks(result, 'gains'),
    ...sqlBlocks(unshown),
    repeatLines(unshown),
    late.flatMap(({ lines }) => lines),
    io.length > FEW ? ioLines : [],
    labelled([...sideLines(plan), ...conditionLines(result), ...setupLines(result), ...noteLines(result)]),
  ]);
}

function crossingLines(result: Result): string[] {
  return seriesOf(result).flatMap((series) => {
    const title = titleOf(result, series);
    return crossingsOf(series).flatMap((crossing) =>
      wrap(`Crossing${title ? ` (${title})` : ''}: ${crossingText(series, crossing)}`),
    );
  });
}

/** A line for each metric that moved, but for the leading one. */
function movedLines({ comparisons }: Result): string[] {
  const moved = comparisons
    .flatMap((each) =>
      judgedMetrics(each)
        .slice(1)
        .map(([name, compared]) => [metricTitle(name, each), compared] as const),
    )
    .filter(([, { verdict }]) => isChange(verdict));
  function describe(same: MetricComparison[]): string {
    const [first] = same as [MetricComparison];
    const where = comparisons.length > 1 ? ` in ${same.length} of ${comparisons.length}` : '';
    if (same.length === 1) {
      return `${first.verdict}${where}: ${amountsText(first).join('→')}, ${changeText(first)}${where ? '' : ` (${boundsText(first) ?? 'no interval'})`}`;
    }
    const ratios = same.map(({ ratio }) => ratio.estimate ?? Infinity);
    const ends = [Math.min(...ratios), Math.max(...ratios)].map((ratio) =>
      ratio < Infinity ? formatChange(ratio) : 'up from nothing',
    );
    return `${first.verdict}${where}: ${unique(ends).join(' to ')}`;
  }
  return [...groupBy(moved, ([name]) => name)].flatMap(([name, own]) => {
    const ways = groupBy(
      own.map(([, compared]) => compared),
      ({ verdict }) => verdict,
    );
    return wrap(`${name} ${[...ways.values()].map(describe).join('; ')}`);
  });
}

/** The reach, and for the worst comparison that has them, the profile and the instructions. */
function explanationLines(result: Result): string[] {
  const { comparisons } = result;
  const texts = unique(comparisons.map(reachText));
  const counts = [...groupBy(comparisons, ({ reach }) => reach)].map(
    ([reach, own]) => `${reach} in ${own.length} of ${comparisons.length}`,
  );
  const worst = comparisons.find((each) => functionTables(each).length > 0);
  return [
    ...(texts.length > 1 ? [`reach: ${counts.join(', ')}`] : texts).flatMap((text) => wrap(text)),
    ...(worst && comparisons.length > 1 ? wrap(`${partsOf(result, worst).join(', ')}:`) : []),
    ...(worst ? functionTables(worst) : []),
  ];
}

/** Each once, in the words of the worst comparison that has it. */
function findingBlocks(result: Result): { code: string; lines: string[] }[] {
  const { comparisons } = result;
  const all = comparisons.flatMap((comparison) =>
    comparison.findings
      // Where another plan is what was looked for, both are shown anyway.
      .filter(
        ({ code }) => code !== 'plans-differ' || !(result.plans ?? findFor(result, comparison.workload)),
      )
      .map((finding) => ({ ...finding, comparison })),
  );
  return [...groupBy(all, ({ code }) => code)].map(([code, own]) => {
    const [{ message, diff = [], comparison }] = own as [(typeof own)[number]];
    const isAlike = own.length === comparisons.length && own.every((each) => each.message === message);
    const example = partsOf(result, comparison).join(', ');
    const where = isAlike
      ? ''
      : own.length === 1
        ? ` (${example})`
        : ` (in ${own.length} of ${comparisons.length}, such as ${example})`;
    return {
      code,
      lines: [...wrap(`${code}${where}: ${message}`, '! '), ...diff.map((line) => verbatim(`  ${line}`))],
    };
  });
}

function conditionLines({ comparisons }: Result): [string, string][] {
  const [first, ...others] = comparisons.map(conditionsOf);
  if (!first) return [];
  const pairs = comparisons.map((each) => each.pairs);
  const count = unique([Math.min(...pairs), Math.max(...pairs)]).join(' to ');
  const disks = groupBy(comparisons, ({ disk, host, readDelayMs, writeDelayMs, diskProfile }) =>
    [disk, host, readDelayMs, writeDelayMs, diskProfile?.name].join(),
  );
  return [
    [
      'Conditions',
      [
        ...first.filter((part) => others.every((parts) => parts.includes(part))),
        `${count} ${count === '1' ? 'pair' : 'pairs'}`,
      ].join(', '),
    ],
    ...unique(comparisons.map(samplingText)).map((text): [string, string] => [
      'Sampling',
      text.replace(/^sampled /, ''),
    ]),
    ...unique(comparisons.slice(0, 1).flatMap((each) => scalingText(each) ?? [])).map(
      (text): [string, string] => ['Load', text],
    ),
    ...[...disks.values()].map(([each]): [string, string] => ['Disk', diskText(each as Comparison)]),
  ];
}
