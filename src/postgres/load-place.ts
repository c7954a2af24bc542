/** Where in its file a load is. */
import { longestRunningStatement } from './faults';
import type { Installation } from './installation';

/** What psql says before a shell command, with its line. */
export const AT_LINE = 'patchbench is at line';
const SAID = new RegExp(`${AT_LINE} (\\d+)\\n?`, 'g');

export interface LoadPlace {
  /** Takes psql's output as it comes. */
  onOutput: (text: string) => void;
  ask(server: Installation): Promise<string>;
  /** Without a statement, psql is at a shell command. */
  of(statement: string | undefined): string;
}

export function loadPlace(script: string, fileName: string): LoadPlace {
  let shellLine: string | undefined;
  function of(statement: string | undefined): string {
    const line = statement === undefined ? shellLine : lineOf(statement, script);
    if (line) return `${fileName}:${line}`;
    return statement ? `${fileName}: "${statement.replace(/\s+/g, ' ').slice(0, 60)}"` : fileName;
  }
  return {
    onOutput: (text) => (shellLine = [...text.matchAll(SAID)].at(-1)?.[1] ?? shellLine),
    ask: async (server) => of(await longestRunningStatement(server)),
    of,
  };
}

export function withoutPlaces(output: string): string {
  return output.replace(SAID, '');
}

/** The server has it cut short, and with psql's variables filled in. Nothing unless just one place fits. */
export function lineOf(statement: string, script: string): number | undefined {
  const [start = ''] = statement.split(/\s/);
  const fitting: number[] = [];
  for (let at = -1; start && (at = script.indexOf(start, at + 1)) >= 0 && fitting.length < 2;) {
    let length = 0;
    while (length < statement.length && script[at + length] === statement[length]) length++;
    if (length === statement.length || script[at + length] === ':') fitting.push(at);
  }
  return fitting.length === 1 ? script.slice(0, fitting[0]).split('\n').length : undefined;
}
