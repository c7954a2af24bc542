import { stripVTControlCharacters } from 'node:util';

let hasStatusLine = false;

/** A line that stays, on standard error. */
export function say(text: string): void {
  clearStatus();
  process.stderr.write(`${stripVTControlCharacters(text)}\n`);
}

/** A line that the next one replaces. Where nothing can be replaced, it is printed only if `orSay`. */
export function showStatus(text: string, orSay: boolean): void {
  if (!process.stderr.isTTY) return orSay ? say(text) : undefined;
  process.stderr.write(
    `\r\x1b[K${stripVTControlCharacters(text).slice(0, (process.stderr.columns || 80) - 1)}`,
  );
  hasStatusLine = true;
}

function clearStatus(): void {
  if (hasStatusLine) process.stderr.write('\r\x1b[K');
  hasStatusLine = false;
}

export function print(text: string): void {
  clearStatus();
  process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function printTable(rows: string[][]): void {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  for (const row of rows) {
    print(
      row
        .map((cell, column) => cell.replace(/\p{Cc}/gu, ' ').padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
  }
}
