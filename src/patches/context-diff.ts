import { InputError } from '../model/errors';

const HUNK_START = /^\*{15}/;
const OLD_RANGE = /^\*\*\* (\d+)(?:,(\d+))? \*{4}$/;
const NEW_RANGE = /^--- (\d+)(?:,(\d+))? ----$/;

interface Half {
  start: number;
  /** A mark (space, -, + or !), then the line, with its "no newline" remark if it has one. */
  lines: string[];
}

/** Rewrites the context hunks of a diff, which git cannot apply, as unified ones. The rest stays as it is. */
export function contextToUnified(diff: string, name: string): string {
  const lines = diff.split('\n');
  const output: string[] = [];
  let at = 0;
  const peek = (ahead = 0): string => lines[at + ahead] ?? '';

  function readHalf(range: RegExp, marks: RegExp): Half {
    const match = range.exec(peek());
    if (!match) throw new InputError(`${name} has a damaged context hunk at "${peek()}". Download it again.`);
    at++;
    const start = Number(match[1]);
    const length = Number(match[2] ?? start) - start + 1;
    const half: Half = { start, lines: [] };
    // Mailers strip the spaces from an empty context line, but a half that is left out must stay empty.
    const isBlank = (): boolean =>
      peek().trim() === '' && at < lines.length - 1 && (half.lines.length > 0 || marks.test(peek(1)));
    while (half.lines.length < length && (marks.test(peek()) || isBlank())) {
      const remark = peek(1).startsWith('\\') ? `\n${peek(1)}` : '';
      half.lines.push((peek()[0] ?? ' ') + peek().slice(2) + remark);
      at += remark ? 2 : 1;
    }
    return half;
  }

  while (at < lines.length) {
    if (peek().startsWith('*** ') && peek(1).startsWith('--- ') && HUNK_START.test(peek(2))) {
      output.push(`--- ${peek().slice(4)}`, `+++ ${peek(1).slice(4)}`);
      at += 2;
    } else if (HUNK_START.test(peek()) && OLD_RANGE.test(peek(1))) {
      at++;
      output.push(joinHalves(readHalf(OLD_RANGE, /^[ !-]([ \t]|$)/), readHalf(NEW_RANGE, /^[ !+]([ \t]|$)/)));
    } else {
      output.push(peek());
      at++;
    }
  }
  return output.join('\n');
}

function joinHalves(before: Half, after: Half): string {
  const isContext = (line: string): boolean => line.startsWith(' ');
  // A half with no changes of its own is left out of a context diff.
  const old = before.lines.length > 0 ? before.lines : after.lines.filter(isContext);
  const fresh = after.lines.length > 0 ? after.lines : before.lines.filter(isContext);
  const body = [`@@ -${before.start},${old.length} +${after.start},${fresh.length} @@`];
  for (let i = 0, j = 0; i < old.length || j < fresh.length;) {
    const [left, right] = [old[i], fresh[j]];
    if (left !== undefined && !isContext(left)) {
      body.push(`-${left.slice(1)}`);
      i++;
    } else if (right !== undefined && !isContext(right)) {
      body.push(`+${right.slice(1)}`);
      j++;
    } else {
      body.push(left ?? right ?? '');
      i++;
      j++;
    }
  }
  return body.join('\n');
}
