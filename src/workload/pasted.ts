/** A psql session as it is pasted into a mail. */
import { escapeRegExp } from 'es-toolkit';
import { beginsStatement } from '../sql/grammar';
import { lex, type Piece } from './lexer';
import { TIMED_LINE } from './markers';
import { meaningOf } from './statements';

const PROMPT = /^(?!\s*--)([^';]{0,100}?)=[*!?]?([#>])(?:\s|$)|^# (?=[\\a-zA-Z]+([\s;]|$))/;
const TIME = /^\s*Time:\s\d[\d.,]*\sms/;
const TAG = /^\s*[A-Z]+( [A-Z]+)*( \d+)*\s*$/;

/** What was typed, with the server's output left out and every line where it was. */
export function withoutPrompts(text: string): string {
  const lines = text.split('\n');
  const shown = lines.findIndex((line) => promptIn(line) ?? TIME.test(line));
  const above = lines.slice(0, Math.max(0, shown)).join('\n');
  // In a marked file or within a statement, what looks like a prompt is something else.
  if (shown < 0 || TIMED_LINE.test(above) || /^\s*--\s*@setup/im.test(above)) return text;
  const hasPrompts = lines.some(promptIn);
  const isScriptAbove = beginsStatement(above.replace(/^\s*(--|\\).*/gm, '')) && hasPrompts;
  if (hasPrompts ? isScriptAbove && !isWhole(above) : !piecesIn(`${above}\n`)) return text;

  const first = hasPrompts && isWhole(above) ? shown : 0;
  const typed = lines.map((line, index) => (index < first || /^\s*--\s*@/.test(line) ? line : ''));
  /** The line on which each statement begins, and whether psql gave its time. */
  const timed = new Map<number, boolean>();
  /** Statements that are pasted together have their output, times included, after the last. */
  let block: number[] = [];
  let followsTyped = false;
  for (let at = first; at < lines.length; at++) {
    const line = lines[at] as string;
    const prompt = promptIn(line);
    const own: string[] = prompt ? atPrompt(lines, at, prompt) : pastedAt(lines, at, followsTyped);
    if (!/^\s*(--\s|$)/.test(line)) followsTyped = own.length > 0;
    if (TIME.test(line) && block.length > 0) timed.set(block.pop() as number, true);
    if (own.length === 0) continue;
    if (prompt || !hasPrompts) block = [];
    if (!/^\s*(\\(?!copy|i)|--|$)/.test(own[0] as string)) {
      timed.set(at, false);
      block.push(at);
    }
    own.forEach((each, offset) => (typed[at + offset] = each));
    at += own.length - 1;
  }
  // Where \timing was turned on out of sight, the times show where it was on.
  let isOn = false;
  for (const [at, hasTime] of typed.some((line) => /^\s*\\timing/.test(line)) ? [] : timed) {
    if (hasTime !== isOn) typed[at] = `\\timing ${hasTime ? 'on' : 'off'} \\\\ ${typed[at]}`;
    isOn = hasTime;
  }
  return typed.join('\n');
}

/** An arrow also names an argument, so one that does not follow a plain name must have a statement after it. */
function promptIn(line: string): RegExpExecArray | undefined {
  const prompt = PROMPT.exec(line) ?? undefined;
  if (prompt?.[2] !== '>' || /^\w+$/.test(prompt[1] ?? '')) return prompt;
  const rest = line.slice(prompt[0].length);
  return rest.startsWith('\\') || beginsStatement(rest) ? prompt : undefined;
}

/** The lines of what was typed there, without their prompts. */
function atPrompt(lines: string[], start: number, [prompt, name = '']: RegExpExecArray): string[] {
  const likeName = escapeRegExp(name).replace(/\d+/g, '\\d+');
  const further = new RegExp(
    String.raw`^(${likeName}|\w+)[-=('"$*][*!?]?[#>](\s|$)|^\s*[-=('"$*]?[*!?]?#(\s|$)`,
  );
  const own = [(lines[start] as string).slice(prompt.length)];
  // Only a semicolon or a command can end what is open.
  const isOpen = (): boolean =>
    (own.length > 1 && !/[;\\]|\*\//.test(own.at(-1) ?? '')) || !isWhole(own.join('\n'));
  while (start + own.length < lines.length && isOpen()) {
    own.push((lines[start + own.length] as string).replace(further, ''));
  }
  return own;
}

/** The lines of a statement or command that has no prompt of its own. None, if this is output or prose. */
function pastedAt(lines: string[], start: number, followsTyped: boolean): string[] {
  const [previous = '', first = ''] = [lines[start - 1], lines[start]];
  const isRow = /^\s/.test(first) && previous.trim() && !TAG.test(previous) && !TIME.test(previous);
  const mayBegin = followsTyped
    ? /^\s*[a-z(\\]/i.test(first)
    : !isRow && (/^\s*\\[a-z!]/.test(first) || beginsStatement(first));
  if (!mayBegin || (TAG.test(first) && /\d/.test(first))) return [];
  const own: string[] = [];
  for (let line: string | undefined = first; line !== undefined; line = lines[start + own.length]) {
    if (own.length > 0 && (TIME.test(line) || promptIn(line))) break;
    own.push(line);
    if (!/[;\\]/.test(line) || !isWhole(own.join('\n'))) continue;
    const [piece] = piecesIn(own.join('\n')) ?? [];
    const isSql = piece?.kind !== 'statement' || meaningOf(piece).isKnown;
    // Or else it is new syntax.
    const isOutput =
      TAG.test(first) || /^\s*\w+:\s|[:.]\s*$/.test(first) || own.some((each) => /^[\s+-]*$/.test(each));
    return isSql || !isOutput ? own : [];
  }
  return [];
}

/** Whether psql would show its first prompt again. */
function isWhole(typed: string): boolean {
  // A statement that is still open takes in what follows.
  return piecesIn(`${typed}\nend`)?.at(-1)?.start === typed.length + 1;
}

/** Nothing, if a quote or a comment is left open. */
function piecesIn(text: string): Piece[] | undefined {
  try {
    return lex(text.replaceAll('\u00a0', ' '), '');
  } catch {
    return undefined;
  }
}
