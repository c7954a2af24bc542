import { formatMs, formatNumber, formatRatio } from '../model/format';
import type { Comparison, Result, SideSummary } from '../model/result';
import { BREAKDOWN_PARTS } from './metrics';
import { describeNext } from './options';
import { latencyCurves } from './series';
import { setupLines, sideLines } from './setup';
import {
  comparisonLabel,
  conditionsText,
  diskText,
  intervalText,
  meanLines,
  needsLatencyCurve,
  reachText,
  SIMULATION_CAVEAT,
  verdictLabel,
} from './wording';

const WIDTH = 72;

/** For mail. */
export function textReport(result: Result): string {
  const labelled = (lines: [string, string][]): string[] =>
    lines.flatMap(([label, text]) => wrap(`${label}: ${text}`));
  const blocks = [
    [
      ...wrap(`Patchbench run ${result.id}${result.status === 'complete' ? '' : ` (${result.status})`}`),
      ...labelled(sideLines(result.plan)),
    ],
    ...result.failures.map(({ message }) => wrap(`FAILED: ${message}`)),
    ...result.comparisons.map((comparison) => comparisonBlock(result, comparison)),
    ...latencyCurves(result).map((curve) => curveBlock(result, curve)),
    meanLines(result).flatMap((line) => wrap(line)),
    needsLatencyCurve(result) ? wrap(SIMULATION_CAVEAT, '', '') : [],
    labelled([...setupLines(result), ...result.notes.map((note): [string, string] => ['Note', note])]),
  ];
  return `${blocks
    .filter((block) => block.length > 0)
    .map((block) => block.join('\n'))
    .join('\n\n')}\n`;
}

/** The line that pgsql-hackers know, in two because it is longer than a mail's. */
export function resultLines({ workload, size, base, patch, speedup }: Comparison): string[] {
  const ms = (value = 0): string => `${value.toFixed(value < 1 ? 4 : value < 10 ? 2 : 1)}ms`;
  const ratio = speedup.estimate ?? 1;
  const name = `${workload}_${size}`;
  const times = `base= ${ms(base.elapsedMs)}  patch= ${ms(patch.elapsedMs)}  ${ratio.toFixed(2)}x  (${((1 - 1 / ratio) * 100).toFixed(1).padStart(5)}%)`;
  const io = `(reads=${formatNumber(base.reads ?? 0)}→${formatNumber(patch.reads ?? 0)}, io_time=${(base.ioTimeMs ?? 0).toFixed(2)}→${(patch.ioTimeMs ?? 0).toFixed(2)}ms)`;
  return [
    ...(name.length + times.length + 2 <= WIDTH ? [`${name}  ${times}`] : [...wrap(name), `  ${times}`]),
    `  ${io}`,
  ];
}

function comparisonBlock(result: Result, comparison: Comparison): string[] {
  const { base, patch, side, findings, profileShifts } = comparison;
  const change = (valueOf: (summary: SideSummary) => number | undefined): string =>
    `${formatNumber(valueOf(base) ?? 0)}→${formatNumber(valueOf(patch) ?? 0)}`;
  const details = [
    `${result.plan.sides.length > 2 ? `"${side}" is ` : ''}${verdictLabel(comparison)}: ${intervalText(comparison)}`,
    conditionsText(comparison),
    diskText(comparison) +
      (new Set(result.comparisons.map(({ host }) => host)).size > 1 ? `, on ${comparison.host}` : ''),
    `server CPU, ms: user ${change((each) => each.userCpuMs)}, system ${change((each) => each.systemCpuMs)}`,
    base.breakdown &&
      `elapsed, ms: ${BREAKDOWN_PARTS.map(([part, label]) => `${label.replace(/^[A-Z][a-z]/, (start) => start.toLowerCase())} ${change((each) => each.breakdown?.[part])}`).join(', ')}`,
    base.tps &&
      `tps ${change((each) => each.tps)}; latency, ms: p50 ${change((each) => each.latencyP50Ms)}, p95 ${change((each) => each.latencyP95Ms)}, p99 ${change((each) => each.latencyP99Ms)}`,
    reachText(comparison),
    profileShifts &&
      `profile, own CPU in ms: ${profileShifts
        .slice(0, 5)
        .map((shift) => `${shift.function} ${formatNumber(shift.baseMs)}→${formatNumber(shift.patchMs)}`)
        .join(', ')}`,
  ];
  return [
    ...resultLines(comparison),
    ...details.flatMap((line) => (line ? wrap(line, '  ', '    ') : [])),
    ...findings.flatMap(({ code, message, next }) => [
      ...wrap(`${code}: ${message}`, '  ! ', '    '),
      ...(next ? wrap(`Next: ${describeNext(next, result.id)}`, '    ', '      ') : []),
    ]),
  ];
}

function curveBlock(result: Result, curve: Comparison[]): string[] {
  const label = curve[0] ? comparisonLabel(result.plan, curve[0]).replace(/, read [\d.]+ ms/, '') : '';
  return [
    ...wrap(`Speedup against measured read latency: ${label}`),
    ...curve.map(
      (each) =>
        `  ${formatMs(each.measuredReadLatencyMs ?? each.readDelayMs).padStart(10)}  ${formatRatio(each.speedup.estimate ?? 1).padStart(7)}  ${verdictLabel(each)}`,
    ),
  ];
}

/** Control characters are dropped: a commit subject or a server's message must not drive the terminal. */
export function wrap(text: string, firstIndent = '', indent = '  '): string[] {
  const lines: string[] = [];
  for (const paragraph of text.split('\n')) {
    let line: string | undefined;
    const lead = (): string => (lines.length === 0 ? firstIndent : indent);
    const pieces = new RegExp(String.raw`\S{1,${WIDTH - Math.max(indent.length, firstIndent.length)}}`, 'gu');
    for (const word of paragraph.replace(/\p{Cc}/gu, ' ').match(pieces) ?? []) {
      if (line !== undefined && `${line} ${word}`.length > WIDTH) {
        lines.push(line);
        line = undefined;
      }
      line = line === undefined ? lead() + word : `${line} ${word}`;
    }
    if (line !== undefined) lines.push(line);
  }
  return lines;
}
