/** Parts of the statements of the tree's tests, which know the options, constants and clauses that matter to their code. */
import type { Node, Place } from '../sql/rewrite';
import type { Fields } from '../sql/tree';
import { nameIn, placesOf } from './edits';

export interface Fragment {
  field: string;
  /** Of an argument. Any other item of a list goes at its end. */
  index?: number;
  value: unknown;
}

/** By the kind of node that they came from, and then by their text. */
export type Fragments = Map<string, Map<string, Fragment>>;

const [MOST_OF_A_KIND, LONGEST] = [150, 600];
const OF_OPTIONS = ['options', 'constraints', 'params', 'opclassopts'];
/** These make sense only in their own statement, and the last would make a command of a file's name. */
const REFERS = /"(ColumnRef|ParamRef|relname|keys|fk_attrs|is_program)"|var_|19000\d{5}/;

function typeNameIn({ typeName }: Fields): unknown {
  return JSON.stringify((typeName as Fields | undefined)?.names);
}

/** Nodes with one key can swap their parts. */
export function keyOfNode(place: Place): string {
  const { type, fields } = place;
  const name = ['FuncCall', 'A_Expr'].includes(type) ? nameIn(place) : undefined;
  return [type, name ?? fields.accessMethod ?? (type === 'TypeCast' ? typeNameIn(fields) : '')].join(' ');
}

function partsOf({ fields }: Place): Fragment[] {
  return Object.entries(fields).flatMap(([field, value]): Fragment[] => {
    if (Array.isArray(value)) {
      const isWanted = field === 'args' || OF_OPTIONS.includes(field);
      const items = isWanted ? (value as Node[]) : [];
      return items.map((item, index) => ({
        field,
        index: field === 'args' ? index : undefined,
        value: item,
      }));
    }
    const isChoice = value === true || (typeof value === 'string' && /^[A-Z_]{4,}$/.test(value));
    const isConstant = typeof value === 'object' && /"A_Const"/.test(JSON.stringify(value));
    return isChoice || isConstant ? [{ field, value }] : [];
  });
}

export function gather(fragments: Fragments, sql: string): void {
  for (const place of placesOf(sql)) {
    const own = fragments.get(keyOfNode(place)) ?? new Map<string, Fragment>();
    for (const part of own.size < MOST_OF_A_KIND ? partsOf(place) : []) {
      const text = JSON.stringify(part, (key, value: unknown) =>
        key.endsWith('location') ? undefined : value,
      );
      if (text.length <= LONGEST && !REFERS.test(text)) own.set(text, part);
    }
    if (own.size > 0) fragments.set(keyOfNode(place), own);
  }
}

/** An option takes the place of one with its name. */
export function graft({ fields }: Place, { field, index, value }: Fragment): void {
  const nameOf = (item: unknown): unknown => (item as { DefElem?: Fields }).DefElem?.defname;
  const list = (fields[field] ?? []) as unknown[];
  if (index !== undefined) fields[field] = list.toSpliced(index, 1, value);
  else if (!OF_OPTIONS.includes(field)) fields[field] = value;
  else fields[field] = [...list.filter((item) => !nameOf(item) || nameOf(item) !== nameOf(value)), value];
}
