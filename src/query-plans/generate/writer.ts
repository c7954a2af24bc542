/** What the parts of one query are written with. */
import { memoize } from 'es-toolkit';
import { NoEdit, quoted, required } from '../../explore/edits';
import type { Column, Table } from '../schema/sample';
import type { ColumnType } from '../schema/tables';
import type { Draws } from './tapes';

/** An item of a FROM list, a join of several, or a SELECT. */
export interface Relation {
  sql: string;
  columns: Column[];
  /** A rough guess, by which joins are kept from growing without bounds. */
  rows: number;
}

/** A FROM clause and its conditions. */
export interface Block extends Relation {
  where: string[];
  /** The first that a SELECT on it gives. */
  key: Column;
}

export interface Writer extends Draws {
  tables: Table[];
  /** How much likelier a form is for its words. */
  favour(words: RegExp): number;
  /** How far it is within subqueries. */
  depth: number;
  /** How many more it may have. */
  room: number;
  alias(stem: string): string;
  ctes: string[];
  /** If constants are to be parameters, those so far. */
  parameters?: { type: string; literal: string }[];
  /** These two are one level further in. With a `domain`, the key has it. */
  innerBlock(domain?: string): Block;
  innerSelect(block: Block): Relation;
}

/** Each with its weight. Its key has the words by which a diff may speak of it. It throws `NoEdit` if it does not fit. */
export type Forms<Given, Made> = Record<
  string,
  [weight: number, make: (writer: Writer, given: Given) => Made]
>;

const TRIES = 25;
const DEEPEST = 2;
const patternOf = memoize((words: string) => new RegExp(words, 'i'));

export function choose<Given, Made>(writer: Writer, forms: Forms<Given, Made>, given: Given): Made {
  const weightOf = ([words, [weight]]: [string, Forms<Given, Made>[string]]): number =>
    weight * Math.sqrt(writer.favour(patternOf(words)));
  for (let tries = 1; ; tries++) {
    const [ctes, parameters] = [writer.ctes.length, writer.parameters?.length ?? 0];
    try {
      return writer.shape.pick(Object.entries(forms), weightOf)[1][1](writer, given);
    } catch (error) {
      if (!(error instanceof NoEdit) || tries === TRIES) throw error;
      writer.ctes.splice(ctes);
      writer.parameters?.splice(parameters);
    }
  }
}

/** For a subquery. */
export function requireRoom(writer: Writer): void {
  required(writer.depth < DEEPEST && writer.room-- > 0);
}

export const ORDERED: ColumnType[] = ['int', 'numeric', 'text', 'date'];

/** One of these types, and more likely one with an index. */
export function columnOf(
  writer: Writer,
  { columns }: Pick<Relation, 'columns'>,
  types = ORDERED,
  ...others: Column[]
): Column {
  return writer.column.pick(
    columns.filter((column) => types.includes(column.type) && !others.includes(column)),
    ({ isIndexed }) => (isIndexed ? 3 : 1),
  );
}

/** One that can be joined to another relation. */
export function joinColumnOf(writer: Writer, { columns }: Relation): Column {
  return writer.column.pick(
    columns.filter(({ domain }) => domain),
    ({ domain }) => (['order', 'customer', 'product'].includes(domain ?? '') ? 4 : 1),
  );
}

export function literal({ parameters }: Writer, { type }: Pick<Column, 'type'>, value: string): string {
  const text = type === 'int' || type === 'numeric' ? value : quoted(value);
  return parameters && parameters.length < 4 ? `$${parameters.push({ type, literal: text })}` : text;
}

/** That of some row, which is likely to be a common one, or any that there is. */
export function rawValueOf({ value }: Writer, { sorted, distinct }: Column): string {
  const among = value.chance(0.4) ? sorted : distinct;
  return required(among[Math.floor(value.uniform() * among.length)]);
}

export function valueOf(writer: Writer, column: Column): string {
  return literal(writer, column, rawValueOf(writer, column));
}

/** From a thousandth to all, and as likely in one decade as in another. */
export function shareOf({ value }: Writer): number {
  return 10 ** (-3 * value.uniform());
}

/** The value below which this share of the rows lies. */
export function quantileOf(writer: Writer, column: Column, share: number): string {
  const { sorted } = column;
  return literal(
    writer,
    column,
    required(sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))]),
  );
}

export function listOf(columns: Column[]): string {
  return columns.map(({ sql }) => sql).join(', ');
}

export function clausesOf({ sql, where }: Block, ...more: string[]): string {
  const all = [...more, ...where];
  return `FROM ${sql}${all.length > 0 ? ` WHERE ${all.join(' AND ')}` : ''}`;
}

/** A column of whole numbers that a query computes. */
export function computed(sql: string, values = [1, 1, 2, 3, 5, 10, 30, 100]): Column {
  const sorted = values.map(String);
  return { sql, type: 'int', values: [], sorted, distinct: sorted, fanOut: 100, isIndexed: true };
}
