/** What the two reports in plain text share. */
import textTable from 'text-table';
import wrapAnsi from 'wrap-ansi';
import { gainIn } from '../analysis/leading';
import { formatNumber } from '../model/format';
import type { Comparison } from '../model/result';
import { instructionRows, profileRows } from './metrics';

export const WIDTH = 72;
const MOST_FUNCTIONS = 5;

export function joinBlocks(blocks: string[][]): string {
  return `${blocks
    .filter((block) => block.length > 0)
    .map((block) => block.join('\n'))
    .join('\n\n')}\n`;
}

export function labelled(lines: [string, string][]): string[] {
  return lines.flatMap(([label, text]) => wrap(`${label}: ${text}`));
}

/** For lines whose spaces matter. */
export function verbatim(line: string): string {
  return line.replace(/(?!\t)\p{Cc}/gu, ' ').trimEnd();
}

/** The functions whose own cost changed most. */
export function functionTables(comparison: Comparison): string[] {
  const tables = { 'own CPU': profileRows(comparison), 'own instructions': instructionRows(comparison) };
  return Object.entries(tables).flatMap(([title, rows]) => {
    const head = [`${title}, for one execution`, 'base', comparison.side];
    const body = rows
      .slice(0, MOST_FUNCTIONS)
      .map(([name = '', ...figures]) => [`  ${name.slice(0, 40)}`, ...figures]);
    return rows.length > 0
      ? textTable([head, ...body], { align: ['l', 'r', 'r'] })
          .split('\n')
          .map(verbatim)
      : [];
  });
}

/** The line that pgsql-hackers know, in two because it is longer than a mail's. */
export function resultLines({ workload, size, isSized, base, patch, metrics }: Comparison): string[] {
  const ms = (value = 0): string => `${value.toFixed(value < 1 ? 4 : value < 10 ? 2 : 1)}ms`;
  const ratio = gainIn(metrics.elapsed).estimate ?? 1;
  const name = isSized ? `${workload}_${size}` : workload;
  const figure =
    metrics.elapsed.verdict === 'worse' ? `${(1 / ratio).toFixed(2)}x slower` : `${ratio.toFixed(2)}x`;
  const times = `base= ${ms(base.elapsedMs)}  patch= ${ms(patch.elapsedMs)}  ${figure}  (${((1 - 1 / ratio) * 100).toFixed(1).padStart(5)}%)`;
  const io = `(reads=${formatNumber(base.reads ?? 0)}→${formatNumber(patch.reads ?? 0)}, io_time=${(base.ioTimeMs ?? 0).toFixed(2)}→${(patch.ioTimeMs ?? 0).toFixed(2)}ms)`;
  return [
    ...(name.length + times.length + 2 <= WIDTH ? [`${name}  ${times}`] : [...wrap(name), `  ${times}`]),
    `  ${io}`,
  ];
}

/** Control characters are dropped: a commit subject or a server's message must not drive the terminal. */
export function wrap(text: string, firstIndent = '', indent = '  '): string[] {
  const paragraphs = text.split('\n').map((line) => line.replace(/[\p{Cc}\s]+/gu, ' ').trim());
  return wrapAnsi(
    paragraphs.filter(Boolean).join('\n'),
    WIDTH - Math.max(indent.length, firstIndent.length),
    { hard: true },
  )
    .split('\n')
    .map((line, index) => (index === 0 ? firstIndent : indent) + line);
}
