/** The parts of a syntax tree, for whoever would change one and let a server judge the result. */
import { attempt } from 'es-toolkit';
import type { Node } from 'libpg-query';
import { deparseSync } from 'pgsql-deparser';
import { parse } from './grammar';
import type { Fields, NodeType } from './tree';

export type { Node } from 'libpg-query';

/** A node, and where it hangs. */
export interface Place {
  /** Among those of its tree. */
  index: number;
  type: NodeType;
  node: Node;
  fields: Fields;
  /** The field of its parent that has it, by itself or in a list. */
  field: string;
  list?: Node[];
  parent?: Place;
  /** Without a node, it is taken out. */
  put(node?: Node): void;
}

/** The fields that hold a node of a known type without naming it. */
const BARE: Record<string, NodeType> = { over: 'WindowDef', withClause: 'WithClause' };

/** Each before those within it. The first is the statement, which cannot be replaced. */
export function placesIn(tree: Node): Place[] {
  const places: Place[] = [];
  function visit(value: unknown, at: Pick<Place, 'field' | 'list' | 'parent' | 'put'>): void {
    if (typeof value !== 'object' || !value) return;
    const [first = ''] = Object.keys(value);
    const isNamed = /^[A-Z]/.test(first);
    const isArm = at.parent?.type === 'SelectStmt' && (at.field === 'larg' || at.field === 'rarg');
    const type = isNamed ? (first as NodeType) : isArm ? 'SelectStmt' : BARE[at.field];
    const fields = (isNamed ? (value as Fields)[first] : value) as Fields;
    const place = type && {
      ...at,
      index: places.length,
      type,
      node: (isNamed ? value : { [type]: value }) as Node,
      fields,
    };
    if (place) places.push(place);
    const parent = place ?? at.parent;
    for (const [field, inner] of Object.entries(fields)) {
      if (Array.isArray(inner)) {
        const list = inner as Node[];
        for (const item of list) {
          function put(node?: Node): void {
            list.splice(list.indexOf(item), 1, ...(node ? [node] : []));
            if (list.length === 0) delete fields[field];
          }
          visit(item, { field, list, parent, put });
        }
      } else {
        visit(inner, {
          field,
          parent,
          put: (node) => void (node ? (fields[field] = node) : delete fields[field]),
        });
      }
    }
  }
  visit(tree, { field: '', put: () => undefined });
  return places;
}

/** On one line. */
export function print(node: Node): string | undefined {
  return attempt(() => deparseSync(node, { pretty: false }))[1] ?? undefined;
}

export function fieldsOf(sql: string): Fields | undefined {
  return Object.values(parse(sql) ?? {})[0] as Fields | undefined;
}
