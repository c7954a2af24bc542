import { stripVTControlCharacters } from 'node:util';
import { createLogUpdate } from 'log-update';
import textTable from 'text-table';

// Hiding the cursor would install signal handlers of its own.
const statusLine = createLogUpdate(process.stderr, { showCursor: true });

/** A line that stays, on standard error. */
export function say(text: string): void {
  statusLine.clear();
  process.stderr.write(`${stripVTControlCharacters(text)}\n`);
}

/** A line that the next one replaces. Where nothing can be replaced, it is printed only if `orSay`. */
export function showStatus(text: string, orSay: boolean): void {
  if (process.stderr.isTTY) statusLine(stripVTControlCharacters(text));
  else if (orSay) say(text);
}

export function print(text: string): void {
  statusLine.clear();
  process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function printTable(rows: string[][]): void {
  if (rows.length > 0) print(textTable(rows.map((row) => row.map((cell) => cell.replace(/\p{Cc}/gu, ' ')))));
}
