/** A query with other constants. It goes by tokens, since printing a tree would take longer than running the query. */
import { attempt, range } from 'es-toolkit';
import { tokensOf } from '../../sql/grammar';
import type { Draw } from '../draw';
import { quoted, required } from '../edits';
import { oddValuesOf } from '../odd-values';
import { remembering } from '../remembering';
import { appending, COUNTER, freeName, steps, withNewSize, type Script } from '../script';
import type { Column } from '../tables';
import { someEdge } from '../vary/counts';
import { mutatedText, otherNumber, stretchedText, type Stretched } from './mutate-text';

type Sort = 'string' | 'number' | 'boolean' | 'operator' | 'function' | 'name' | 'other';

interface Token {
  sort: Sort;
  /** Before it. */
  gap: string;
  text: string;
}

export interface Mutating extends Draw {
  /** Of the tables that the query reads. */
  columns: Column[];
  /** Another statement that comes near the patch. */
  donor(): string;
  /** For each token, how often a change to it has made nonsense of the query. */
  blunders: number[];
  /** The share of mutants whose strings are all long or deep enough to overrun the stack, where nothing checks it. */
  abyssal: number;
}

export interface Mutant {
  /** Its setup is the query's own, and then what makes its long constants. */
  script: Script;
  /** Those of the tokens that were changed. */
  places: number[];
}

const SORTS: [Sort, RegExp][] = [
  ['string', /^'/],
  ['number', /^\.?\d/],
  ['boolean', /^(true|false|null)$/i],
  ['operator', /^[-+*/<>=~!@#%^&|?]+$/],
  ['name', /^[a-z_]\w*$/i],
];
const ABYSS = 400_000;

const tokenised = remembering((sql): Token[] => {
  const [bytes, all] = [Buffer.from(sql), tokensOf(sql)];
  return all.map(({ start, end }, at) => {
    const text = bytes.subarray(start, end).toString();
    const [sort = 'other'] = SORTS.find(([, pattern]) => pattern.test(text)) ?? [];
    const isCalled = sort === 'name' && bytes.toString('latin1', end, end + 1) === '(';
    return {
      sort: isCalled ? 'function' : sort,
      gap: at > 0 && start > (all[at - 1]?.end ?? 0) ? ' ' : '',
      text,
    };
  });
});

const unquoted = (literal: string): string => literal.slice(1, -1).replaceAll("''", "'");

/** Gives the script with a variable that holds the text, and that variable's name. */
function withLong(
  draw: Draw,
  given: Script,
  count: number,
  parts: Stretched,
  separator = '',
): [Script, string] {
  // Two long constants mostly matter only if they are about as long.
  const [script, size] =
    given.variables.length && draw.chance(0.7) ? [given, 'length'] : withNewSize(given, 'length', count);
  const name = freeName(script, 'long');
  const values = parts.flatMap((part, index) => {
    if (index % 2 === 0) return part ? quoted(part) : [];
    const form = quoted(part.replaceAll('%', '%%').replaceAll(COUNTER, '%1$s'));
    return part.includes(COUNTER) || separator
      ? `(SELECT string_agg(format(${form}, i), ${quoted(separator)}) FROM generate_series(1, :${size}) i)`
      : `repeat(${quoted(part)}, :${size})`;
  });
  return [
    appending(script, 'setup', { sql: `SELECT ${values.join(' || ')} AS ${name}`, ending: 'gset' }),
    name,
  ];
}

/** Nothing if no change applies. */
export function mutant(mutating: Mutating, given: Script): Mutant | undefined {
  const { pick, chance, columns } = mutating;
  const tokens = tokenised(given.timed[0]?.sql ?? '').map((token) => ({ ...token }));
  const isAbyssal = chance(mutating.abyssal);
  let script = given;
  function long(parts: Stretched, separator?: string): string {
    const count = isAbyssal ? ABYSS : Math.max(2, someEdge(mutating));
    const [longer, name] = withLong(mutating, script, count, parts, separator);
    script = longer;
    return name;
  }
  /** Mostly from the same place in another statement. */
  function lent(token: Token): string {
    const place = tokens.filter(({ sort }) => sort === token.sort).indexOf(token);
    const others = [...tokenised(mutating.donor())].filter(({ sort }) => sort === token.sort);
    return (
      (chance(0.7) && others[place]) ||
      pick([...others, ...tokens.filter(({ sort }) => sort === token.sort)])
    ).text;
  }
  function otherString(literal: string, other: string): string {
    return isAbyssal || chance(script === given ? 0.25 : 0.6)
      ? `:'${long(stretchedText(mutating, unquoted(literal), isAbyssal))}'`
      : quoted(mutatedText(mutating, unquoted(literal), /^'/.test(other) ? unquoted(other) : ''));
  }
  function valueFor({ type, values }: Column): string {
    if (chance(0.4)) return pick(oddValuesOf(type)).replace(/\bg\b/g, String(pick([1, 2, 33, 69, 299, 899])));
    const [own, other] = range(2).map(() => pick(values).replace(/^[^'].*/, quoted)) as [string, string];
    return `${chance(0.2) ? own : otherString(own, other)}::${type}`;
  }
  function change(token: Token, at: number): string {
    const [before, after] = [tokens[at - 1], tokens[at + 1]];
    const { sort, text } = token;
    if (sort === 'boolean') return pick(['true', 'false', 'NULL']);
    if (sort === 'operator' || sort === 'function') return lent(token);
    if (sort === 'name') {
      const value = valueFor(required(columns.find(({ name }) => name === text.toLowerCase())));
      for (const part of before?.text === '.' ? tokens.slice(at - 2, at) : []) part.text = '';
      return `(${value})`;
    }
    if (chance(0.06)) return 'NULL';
    if (/^[[,(]$/.test(before?.text ?? '') && /^[\],]$/.test(after?.text ?? '') && chance(0.1)) {
      return `:${long(['', sort === 'number' ? COUNTER : text.replace(/\w(?=\W*$)/, `$&${COUNTER}`), ''], ', ')}`;
    }
    if (sort === 'string') return otherString(text, lent(token));
    return chance(0.05)
      ? `:${long([text, pick(['9', '0', '1234567']), ''])}`
      : `(${otherNumber(mutating, text)})`;
  }

  const isColumn = ({ text }: Token): boolean => columns.some(({ name }) => name === text.toLowerCase());
  const weights = {
    string: isAbyssal ? 100 : 6,
    number: 4,
    boolean: 2,
    operator: 0.7,
    function: 0.7,
    name: 3,
    other: 0,
  };
  function weightAt(at: number): number {
    const token = tokens[at] as Token;
    return (
      (token.sort !== 'name' || isColumn(token) ? weights[token.sort] : 0) /
      (1 + (mutating.blunders[at] ?? 0)) ** 2
    );
  }
  function changeOne(): number {
    const at = pick(range(tokens.length), weightAt);
    const token = tokens[at] as Token;
    token.text = change(token, at);
    // A string can take several changes.
    token.sort = token.sort === 'string' && token.text.startsWith("'") ? 'string' : 'other';
    return at;
  }
  const places = range(pick(isAbyssal ? [1, 2, 2] : [1, 1, 2, 2, 3])).flatMap(
    () => attempt(changeOne)[1] ?? [],
  );
  const sql = tokens.map(({ gap, text }) => gap + text).join('');
  return places.length > 0 ? { script: { ...script, timed: steps(sql) }, places } : undefined;
}
