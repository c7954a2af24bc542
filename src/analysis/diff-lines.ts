/** What the text of a side's diff says. */
import parseDiff from 'parse-diff';
import type { Side } from '../model/plan';

export interface DiffLine {
  path: string;
  /** In the side's file if it is added, else in the base's. */
  line: number;
  isAdded: boolean;
  /** Without a comment. */
  code: string;
}

// Sampling asks after every round.
const known = new WeakMap<Side, DiffLine[]>();

/** Of C files. */
export function diffLinesOf(side: Side): DiffLine[] {
  const lines =
    known.get(side) ??
    parseDiff(side.diff).flatMap(({ from = '', to = from, deleted, chunks }) => {
      const path = deleted ? from : to;
      return (/\.[ch]$/.test(path) ? chunks : []).flatMap(({ changes }) =>
        changes.flatMap((change) =>
          change.type === 'normal'
            ? []
            : {
                path,
                line: change.ln,
                isAdded: change.type === 'add',
                code: codeOf(change.content.slice(1)),
              },
        ),
      );
    });
  known.set(side, lines);
  return lines;
}

function codeOf(text: string): string {
  return text.replace(/^\s+\*(\s.*|\/)?$|\/\*.*?(\*\/|$)/g, '');
}

/** Those that the base has not got. In PostgreSQL a definition's name begins its line. */
export function newFunctionsOf(side: Side): Set<string> {
  const defined = (isAdded: boolean): string[] =>
    diffLinesOf(side).flatMap(
      (each) => (each.isAdded === isAdded && /^\w+(?=\()/.exec(each.code)?.[0]) || [],
    );
  const old = new Set(defined(false));
  return new Set(defined(true).filter((name) => !old.has(name)));
}

/** Whether the statement is a part of raising an error, whose speed is nobody's concern. */
export function raisesError({ code }: DiffLine): boolean {
  return /^\s*(\w*(ereport|elog)\s*\(\s*(ERROR|FATAL|PANIC)|ereturn|\(?err(code|msg|detail|hint))/.test(code);
}
