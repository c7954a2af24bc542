import { markdownTable } from 'markdown-table';
import type { Comparison, Result } from '../model/result';
import { comparisonLabel, conditionsText } from './cases';
import { diskText, needsLatencyCurve, SIMULATION_CAVEAT } from './disk';
import { amountsText, dearestLines, instructionRows, metricRows, profileRows, verdictRows } from './metrics';
import { faultOf, outcomeReasons, outcomeTitle } from './outcome';
import { verbatim } from './plain-text';
import { casePlanLines, planBlocks } from './query-plans';
import { noteLines, setupLines, sideLines } from './setup';
import { summaryLines } from './summary';
import { lockRows, scalingText, timelineRows, waitRows, walRows } from './sustained';
import {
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
import { borneOut, explanationOf } from './explored';

export function markdownReport(result: Result): string {
  const { plan, comparisons } = result;
  const overview = comparisons.map((each) => [
    comparisonLabel(plan, each),
    verdictLabel(each),
    figureText(each),
    intervalText(each),
    ...amountsText(each.metrics[each.metric]),
  ]);
  const blocks = [
    `# Patchbench run ${escape(result.id)}${result.status === 'complete' ? '' : ` (${result.status})`}`,
    `**${outcomeTitle(result)}.** ${escape(outcomeReasons(result))}`,
    indented(faultOf(result)?.statement?.split('\n') ?? []),
    ...borneOut(result).flatMap((each) => [
      `**${escape(each.workload)}.** ${escape(explanationOf(result, each))}`,
      indented(each.reproducer?.trimEnd().split('\n') ?? []),
    ]),
    bullets([...sideLines(plan), ...summaryLines(result)]),
    ...planBlocks(result).map(indented),
    ...failureMessages(result).flatMap((message) => {
      const [first, ...log] = message.trimEnd().split('\n');
      return [`**Failed**: ${escape(first ?? '')}`, indented(log)];
    }),
    table(['Case', 'Verdict', 'Change', 'Interval', 'Base', 'Patch'], overview),
    ...meanLines(result).map(escape),
    needsLatencyCurve(result) ? escape(SIMULATION_CAVEAT) : '',
    ...comparisons.flatMap((comparison) => section(result, comparison)),
    '## Setup',
    bullets([...setupLines(result), ...noteLines(result)]),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function section(result: Result, comparison: Comparison): string[] {
  const { series } = comparison;
  return [
    `## ${escape(comparisonLabel(result.plan, comparison))}`,
    `${escape([conditionsText(comparison), samplingText(comparison), diskText(comparison), reachText(comparison)].join('; '))}.`,
    comparison.step ? escape(`Against ${comparison.step.previous}: ${stepText(comparison)}.`) : '',
    bullets(
      comparison.findings.map(({ code, message, next }) => [
        code,
        message + (next ? ` Next: ${describeNext(next, result.id)}` : ''),
      ]),
    ),
    ...comparison.findings.flatMap(({ code, diff }) =>
      diff ? [`The ${code === 'results-differ' ? 'rows' : 'plans'} that differ:`, indented(diff)] : [],
    ),
    ...(comparison.plans ? ['Both plans:', indented(casePlanLines(comparison))] : []),
    table(['Metric', 'base', comparison.side, 'Change', 'Interval', 'Verdict'], verdictRows(comparison)),
    table(['Mean of a sample', 'base', comparison.side], metricRows(comparison)),
    escape(scalingText(comparison) ?? ''),
    table(['In the middle pair', 'base', comparison.side], series ? timelineRows(series) : []),
    table(['WAL by record type', 'base', comparison.side], series ? walRows(series) : []),
    table(['Share of backend time', 'base', comparison.side], waitRows(comparison)),
    table(['Exclusive locks a transaction, and time held', 'base', comparison.side], lockRows(comparison)),
    table(['Own instructions', 'base', comparison.side], instructionRows(comparison)),
    table(['Dearest changed lines', 'Instructions', 'Source'], dearestLines(result, comparison)),
    table(['Own CPU, for one execution', 'base', comparison.side], profileRows(comparison)),
  ];
}

export function table(head: string[], rows: string[][]): string {
  const cells = [head, ...rows].map((row) => row.map(escape));
  return rows.length > 0 ? markdownTable(cells, { alignDelimiters: false }) : '';
}

function indented(lines: string[]): string {
  return lines.map((line) => `    ${verbatim(line)}`).join('\n');
}

function bullets(lines: [string, string][]): string {
  return lines.map(([label, text]) => `- **${escape(label)}**: ${escape(text)}`).join('\n');
}

/** An underscore within a word is no markup, and names are full of them. */
function escape(text: string): string {
  return text
    .replace(/[\\`*[\]<>|&~$#]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')
    .replace(/\p{Cc}+/gu, ' ');
}
