/** Small and large changes to a string that keep much of its syntax, whatever that is. */
import { range } from 'es-toolkit';
import type { Draw } from '../draw';
import { COUNTER } from '../script';

/** Its odd parts are repeated, all equally often, and may have `COUNTER` in them. */
export type Stretched = string[];

const WORDS = ['', 'NULL', 'null', 'true', 'infinity', 'NaN', 'é', 'İß', '€', '😀', 'A'];
const SIGNS = [...'\\"\'%_,.:-+*^$ \t\n{}[]()é€😀0'];
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };
const BITS = [3, 4, 5, 6, 7, 8, 10, 13, 15, 16, 31, 32, 63];

const atomsOf = (text: string): string[] => text.match(/\d+|\p{L}+|./gsu) ?? [];
const placesIn = (atoms: string[], pattern: RegExp): number[] =>
  atoms.flatMap((atom, at) => (pattern.test(atom) ? at : []));

/** Near the one that is given, small, round, next to a power of two, or long. */
export function otherNumber({ pick, chance }: Draw, given: string): string {
  const digits = (count: number): string =>
    range(count)
      .map(() => pick(range(10)))
      .join('');
  const own = /^\d+$/.test(given) ? BigInt(given) : 1n;
  const near = BigInt(pick([-1, 0, 1]));
  const make = pick([
    () => own + BigInt(pick([-1, 1])),
    () => own * BigInt(pick([2, 10, 1000])),
    () => pick([0, 0, 1]),
    () => pick(range(13)),
    () => pick(range(100)),
    () => pick([12, 24, 30, 60, 100, 400, 1000, 10_000]),
    () => 2n ** BigInt(pick(BITS)) + near,
    () => digits(pick([4, 9, 18, 19, 40, 90])),
    () => pick(['9', '0']).repeat(pick([4, 8, 20])) + pick(['', '5']),
    () => `${own}.${pick(['5', '0', '9999999', digits(20)])}`,
    () => `${own}e${pick(['', '-'])}${pick([7, 20, 38, 300, 1000])}`,
  ]);
  return (chance(0.25) ? '-' : '') + String(make()).replace(/^-/, '');
}

function someSpan({ pick }: Draw, atoms: string[]): [from: number, to: number] {
  const from = pick(range(atoms.length));
  return [from, Math.min(atoms.length, from + pick([1, 1, 2, 3, 5]))];
}

/** `other` lends its parts. Throws `NoEdit` where what was drawn does not apply. */
export function mutatedText(draw: Draw, text: string, other: string): string {
  const { pick } = draw;
  const atoms = atomsOf(text);
  const replaced = (pattern: RegExp, change: (atom: string) => string): string[] => {
    const at = pick(placesIn(atoms, pattern));
    return atoms.with(at, change(atoms[at] ?? ''));
  };
  const spanned = (change: (span: string[]) => string[]): string[] => {
    const [from, to] = someSpan(draw, atoms);
    return atoms.toSpliced(from, to - from, ...change(atoms.slice(from, to)));
  };
  const lent = (): string[] => atomsOf(other).slice(...someSpan(draw, atomsOf(other)));
  const changes: [weight: number, make: () => string[]][] = [
    [6, () => replaced(/\d/, (atom) => otherNumber(draw, atom))],
    [2, () => replaced(/[\p{L}\d]/u, () => pick(WORDS))],
    [1, () => replaced(/\p{L}/u, (atom) => pick([atom.toUpperCase(), `${atom}é`, atom.slice(1)]))],
    [1, () => [text.replaceAll(pick(text.match(/\p{L}/gu) ?? []), pick(['é', '€', '😀']))]],
    [2, () => atoms.toSpliced(pick([0, atoms.length, pick(range(atoms.length + 1))]), 0, pick(SIGNS))],
    [2, () => spanned(() => [])],
    [2, () => spanned((span) => [...span, ...span])],
    [2, () => spanned(lent)],
    [3, () => [other]],
    [0.5, () => []],
  ];
  return pick(changes, ([weight]) => weight)[1]().join('');
}

function closerOf(atoms: string[], at: number): number | undefined {
  const [opener = '', closer] = [atoms[at], CLOSERS[atoms[at] ?? '']];
  let depth = 0;
  return range(at, atoms.length).find(
    (each) => (depth += Number(atoms[each] === opener) - Number(atoms[each] === closer)) === 0,
  );
}

/** With many of an item, many of any part, or deep within its own brackets. Throws `NoEdit` as above. */
export function stretchedText(draw: Draw, text: string, isForDepth = false): Stretched {
  const { pick, chance } = draw;
  const atoms = atomsOf(text);
  const between = (from: number, to?: number): string => atoms.slice(from, to).join('');
  const numbered = (piece: string): string =>
    isForDepth || chance(0.4)
      ? piece
      : piece.replace(/\d+|\p{L}+/u, (atom) => (/\d/.test(atom) ? COUNTER : atom + COUNTER));
  const way = pick(
    isForDepth
      ? ['part', 'whole', /[[{(]/.test(text) ? 'nested' : 'whole']
      : ['item', 'item', 'part', 'part', 'whole', 'nested'],
  );
  if (way === 'whole') return ['', numbered(text || 'x'), ''];
  if (way === 'part') {
    const [from, to] = someSpan(draw, atoms);
    return [between(0, from), numbered(between(from, to)), between(from)];
  }
  if (way === 'item') {
    const from = pick([0, ...placesIn(atoms, /[[{(, ]/).map((at) => at + 1)], (at) => (at === 1 ? 4 : 1));
    const end = closerOf(atoms, CLOSERS[atoms[from] ?? ''] ? from : atoms.length) ?? from;
    const to = placesIn(atoms, chance(0.7) ? /[,\]})]/ : /[,\]}) ]/).find((at) => at > end) ?? atoms.length;
    const separator = atoms[to] === ' ' || !/[,[{]/.test(text) ? ' ' : ',';
    return [between(0, from), numbered(between(from, to)) + separator, between(from)];
  }
  const opener = pick(placesIn(atoms, /[[{(]/));
  const closer = closerOf(atoms, opener) ?? atoms.length;
  let beforeLast = opener;
  for (let at = opener + 1; at < closer; at++) {
    if (CLOSERS[atoms[at] ?? '']) at = closerOf(atoms, at) ?? closer;
    else if (/[:,]/.test(atoms[at] ?? '')) beforeLast = at;
  }
  // All that is within, or only its last value.
  const inner = pick([opener, beforeLast]) + 1;
  return [
    between(0, opener),
    between(opener, inner),
    between(inner, closer),
    between(closer, closer + 1),
    between(closer + 1),
  ];
}
