import { findFor } from '../analysis/explored';
import { isChange, leadingVerdict } from '../analysis/leading';
import { groupBy, unique } from '../model/collections';
import { cut, formatMs, formatNumber } from '../model/format';
import type { JudgedName } from '../model/metrics';
import type { Comparison, Result, SideSummary } from '../model/result';
import { comparisonLabel, conditionsText } from './cases';
import { diskText, latencyCurves, needsLatencyCurve, SIMULATION_CAVEAT } from './disk';
import { gainScripts, lossScripts } from './explored';
import { amountsText, BREAKDOWN_PARTS, dearestLines, judgedMetrics, metricTitle } from './metrics';
import { outcomeLines } from './outcome';
import { functionTables, joinBlocks, labelled, resultLines, verbatim, WIDTH, wrap } from './plain-text';
import { casePlanLines, planBlocks } from './query-plans';
import { repeatLinesOf, sqlBlocks } from './repeating';
import { crossingLines } from './reply-table';
import { noteLines, setupLines, sideLines } from './setup';
import { summaryLines } from './summary';
import { scalingText, sustainedLines } from './sustained';
import {
  boundsText,
  changeText,
  describeNext,
  failureMessages,
  figureText,
  intervalText,
  meanLines,
  reachText,
  samplingText,
  stepText,
  verdictLabel,
} from './wording';

/** Every comparison with all that is known of it, worst first. */
export function detailsReport(result: Result): string {
  const unfound = result.plan.workloads.filter(({ name }) => !findFor(result, name));
  return joinBlocks([
    outcomeLines(result),
    ...[...lossScripts(result), ...gainScripts(result)].flatMap(({ title, lines }) => [
      wrap(title, '', ''),
      lines,
    ]),
    [
      ...wrap(`Patchbench run ${result.id}${result.status === 'complete' ? '' : ` (${result.status})`}`),
      ...labelled(sideLines(result.plan)),
    ],
    labelled(summaryLines(result)),
    ...planBlocks(result),
    ...unique(failureMessages(result)).map((message) => wrap(`FAILED: ${message}`)),
    ...result.comparisons.map((comparison) => comparisonBlock(result, comparison)),
    crossingLines(result),
    ...latencyCurves(result).map((curve) => curveBlock(result, curve)),
    meanLines(result).flatMap((line) => wrap(line)),
    needsLatencyCurve(result) ? wrap(SIMULATION_CAVEAT, '', '') : [],
    ...sqlBlocks(unfound),
    repeatLinesOf(result, unfound),
    labelled([...setupLines(result), ...noteLines(result)]),
  ]);
}

function comparisonBlock(result: Result, comparison: Comparison): string[] {
  const { base, patch, side, findings } = comparison;
  const change = (valueOf: (summary: SideSummary) => number | undefined): string =>
    `${formatNumber(valueOf(base) ?? 0)}→${formatNumber(valueOf(patch) ?? 0)}`;
  const details = [
    `${result.plan.sides.length > 2 ? `"${side}": ` : ''}${figureText(comparison)}${isChange(leadingVerdict(comparison)) ? '' : ','} ${verdictLabel(comparison)}: ${intervalText(comparison)}`,
    comparison.step && `"${side}" against "${comparison.step.previous}": ${stepText(comparison)}`,
    ...metricLines(comparison),
    conditionsText(comparison),
    samplingText(comparison),
    scalingText(comparison),
    diskText(comparison) +
      (new Set(result.comparisons.map(({ host }) => host)).size > 1 ? `, on ${comparison.host}` : ''),
    base.programCpuMs !== undefined &&
      `CPU, ms: the program's ${change((each) => each.programCpuMs)}, the server's ${change(serverCpuOf)}`,
    `${base.programCpuMs === undefined ? 'server CPU' : 'their CPU together'}, ms: user ${change((each) => each.userCpuMs)}, system ${change((each) => each.systemCpuMs)}`,
    base.breakdown &&
      `elapsed, ms: ${BREAKDOWN_PARTS.map(([part, , words]) => `${words} ${change((each) => each.breakdown?.[part])}`).join(', ')}`,
    base.tps &&
      `tps ${change((each) => each.tps)}; latency, ms: p50 ${change((each) => each.latencyP50Ms)}, p95 ${change((each) => each.latencyP95Ms)}, p99 ${change((each) => each.latencyP99Ms)}`,
    (base.walBytes || patch.walBytes) &&
      base.walImages !== undefined &&
      `WAL records ${change((each) => each.walRecords)}, full-page images ${change((each) => each.walImages)}`,
    reachText(comparison),
  ];
  const dearest = dearestLines(result, comparison);
  return [
    ...resultLines(comparison),
    ...details.flatMap((line) => (line ? wrap(line, '  ', '    ') : [])),
    ...[...sustainedLines(comparison), ...functionTables(comparison)].map((line) => `  ${line}`),
    ...dearest.flatMap(([place, count, source = '']) => [
      ...wrap(`${place}: ${count} instructions`, '  '),
      cut(verbatim(`    ${source}`), WIDTH),
    ]),
    ...casePlanLines(comparison),
    ...findings.flatMap(({ code, message, diff = [], next }) => [
      ...wrap(`${code}: ${message}`, '  ! ', '    '),
      ...diff.map((line) => verbatim(`    ${line}`)),
      ...(next ? wrap(`Next: ${describeNext(next, result.id)}`, '    ', '      ') : []),
    ]),
  ];
}

function serverCpuOf({ userCpuMs = 0, systemCpuMs = 0, programCpuMs = 0 }: SideSummary): number {
  return Math.max(0, userCpuMs + systemCpuMs - programCpuMs);
}

/** A line for each metric that moved, and one for all the rest. */
function metricLines(comparison: Comparison): string[] {
  const { metric, pairs, instructionsCountedBy } = comparison;
  const others = judgedMetrics(comparison).slice(1);
  const isShown = ([name, { verdict }]: (typeof others)[number]): boolean =>
    isChange(verdict) || name === 'instructions' || name === 'elapsed';
  const rest = [
    ...groupBy(pairs > 1 ? others.filter((each) => !isShown(each)) : [], ([, { verdict }]) => verdict),
  ];
  const source = (name: JudgedName): string =>
    name === 'instructions' && instructionsCountedBy ? `, by ${instructionsCountedBy}` : '';
  const leading = metric === 'elapsed' ? undefined : comparison.metrics[metric];
  return [
    leading ? `${metric}: ${amountsText(leading).join('→')}${source(metric)}` : '',
    ...others.filter(isShown).map(([name, compared]) => {
      const bounds = boundsText(compared);
      return `${metricTitle(name, comparison)} ${compared.verdict}: ${amountsText(compared).join('→')}, ${changeText(compared)}${bounds ? ` (${bounds})` : ''}${source(name)}`;
    }),
    rest.map(([verdict, list]) => `${verdict}: ${list.map(([name]) => name).join(', ')}`).join('; '),
  ];
}

function curveBlock(result: Result, curve: Comparison[]): string[] {
  const label = curve[0] ? comparisonLabel(result.plan, curve[0], 'readDelayMs') : '';
  return [
    ...wrap(`By measured read latency: ${label}`),
    ...curve.map(
      (each) =>
        `  ${formatMs(each.measuredReadLatencyMs ?? each.readDelayMs).padStart(10)}  ${figureText(each).padStart(12)} ${verdictLabel(each)}`,
    ),
  ];
}
