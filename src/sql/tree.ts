/** What is found in a syntax tree, whichever statement it is of. */
import type { Node } from 'libpg-query';

type Keys<T> = T extends unknown ? keyof T : never;
export type NodeType = Keys<Node>;
export type Fields = Record<string, unknown>;

/** The fields in which statements name what they act on. The name of what is made comes before its table's. */
const SUBJECT_FIELDS =
  `idxname trigname rulename policy_name defnames funcname domainname typeName opclassname opfamilyname conversion_name
  schemaname extname fdwname servername amname pubname plname portalname dbname dictname cfgname collname opername name
  savepoint_name func role authrole roles granted_roles grantee_roles object sourcetype targettype view sequence typevar into base
  relation relations rels table inhRelations pubobjects newname`.split(/\s+/);
const NAME_FIELDS = 'relname rolename objname names items sval rel relation pubtable'.split(' ');

/** Every value in the tree, by the name of its field or the type of its node. */
export function partsOf(tree: object): Map<string, unknown[]> {
  const parts = new Map<string, unknown[]>();
  const waiting: object[] = [tree];
  for (const holder of waiting) {
    for (const key in holder) {
      const value = (holder as Fields)[key];
      if (value && typeof value === 'object') waiting.push(value);
      if (!parts.get(key)?.push(value)) parts.set(key, [value]);
    }
  }
  return parts;
}

export function subjectsOf(statement: Fields): string[] {
  // These name only what stays.
  if (statement.removeType === 'OBJECT_CAST' || statement.removeType === 'OBJECT_TRANSFORM') return [];
  const objects = (statement.objects ?? []) as Node[];
  return [...SUBJECT_FIELDS.map((field) => statement[field]), ...objects].filter(Boolean).flatMap(namesIn);
}

/** Without their schemas, and in lower case. */
export function namesIn(value: unknown): string[] {
  if (typeof value === 'string') return [value.toLowerCase()];
  if (typeof value !== 'object' || !value) return [];
  if (Array.isArray(value)) {
    const isQualified = value.every((part: Node) => 'String' in part);
    return (isQualified ? value.slice(-1) : value).flatMap(namesIn);
  }
  const [only, second] = Object.keys(value);
  const field = NAME_FIELDS.find((name) => name in value) ?? (second ? undefined : only);
  return field ? namesIn((value as Fields)[field]) : [];
}

/** A constant, or an option's argument. The tree leaves out a zero. */
export function textOf(value: unknown): string {
  if (typeof value === 'string' || typeof value === 'number') return String(value);
  const [inner] = Object.values((value ?? {}) as Fields);
  return inner === undefined ? '0' : textOf(inner);
}
