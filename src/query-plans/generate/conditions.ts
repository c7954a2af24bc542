/** Conditions that have a subquery, or that combine plain ones. */
import { range } from 'es-toolkit';
import { required } from '../../explore/edits';
import { plainCondition } from './plain-conditions';
import {
  choose,
  clausesOf,
  columnOf,
  joinColumnOf,
  requireRoom,
  type Forms,
  type Relation,
  type Writer,
} from './writer';

/** One that has a subquery. */
function sublink(writer: Writer, relation: Relation, mustHash = false): string {
  requireRoom(writer);
  const outer = joinColumnOf(writer, relation);
  const block = writer.innerBlock(outer.domain);
  const [key, isLinked] = [block.key.sql, `${block.key.sql} = ${outer.sql}`];
  const alike = (): string => {
    const inner = columnOf(writer, block);
    return `${inner.sql} ${writer.shape.pick(['=', '<', '<>'])} ${columnOf(writer, relation, [inner.type]).sql}`;
  };
  const forms = [
    () => `EXISTS (SELECT 1 ${clausesOf(block, isLinked)})`,
    () => `NOT EXISTS (SELECT 1 ${clausesOf(block, isLinked)})`,
    () => `${outer.sql} IN (SELECT ${key} ${clausesOf(block)})`,
    () => `${outer.sql} NOT IN (SELECT ${key} ${clausesOf(block)})`,
    () => `${outer.sql} IN (SELECT c1 FROM (${writer.innerSelect(block).sql}) ${writer.alias('s')})`,
    () => `EXISTS (SELECT count(*) ${clausesOf(block)} GROUP BY ${key} HAVING count(*) > 1)`,
    () => `${outer.sql} = ANY (ARRAY(SELECT ${key} ${clausesOf(block)} ORDER BY 1 LIMIT 20))`,
    () => `${outer.sql} ${writer.shape.pick(['=', '>='])} (SELECT max(${key}) ${clausesOf(block)})`,
    () => `EXISTS (SELECT 1 ${clausesOf(block, isLinked)} LIMIT 1)`,
    () => `${outer.sql} >= ALL (SELECT ${key} ${clausesOf(block)} ORDER BY 1 LIMIT 5)`,
    // These may be executed once for each row.
    () => `${writer.shape.pick(['', 'NOT '])}EXISTS (SELECT 1 ${clausesOf(block, isLinked, alike())})`,
    () => `${outer.sql} IN (SELECT ${key} ${clausesOf(block, alike())})`,
    () => (required(block.key.isIndexed), `(SELECT count(*) ${clausesOf(block, isLinked)}) > 1`),
  ];
  const weights = [5, 4, 5, 2, 2, 0.2, 0.7, 1, 0.7, 0.3, ...(mustHash ? [0, 0, 0] : [2, 1.5, 1])];
  return writer.shape.pick(forms, (form) => weights[forms.indexOf(form)] ?? 0)();
}

const CONDITIONS: Forms<Relation, string> = {
  restrict: [20, plainCondition],
  'or_?clause|BitmapOr|duplicate_ors': [
    3,
    (w, relation) => {
      const one = (): string => plainCondition(w, relation);
      const common = w.shape.chance(0.25) ? one() : undefined;
      const arm = (): string =>
        common ? `${common} AND ${one()}` : w.shape.chance(0.3) ? `${one()} AND ${one()}` : one();
      return `(${range(w.shape.pick([2, 2, 3]))
        .map(arm)
        .join(' OR ')})`;
    },
  ],
  'negate|NOT_EXPR': [
    1,
    (w, relation) =>
      `NOT (${range(w.shape.pick([1, 2]))
        .map(() => plainCondition(w, relation))
        .join(w.shape.pick([' AND ', ' OR ']))})`,
  ],
  'sublink|subselect|semi|anti|exists|unique': [5, sublink],
  'subplan|hashed': [1, (w, relation) => `(${plainCondition(w, relation)} OR ${sublink(w, relation, true)})`],
};

export function condition(writer: Writer, relation: Relation): string {
  return choose(writer, CONDITIONS, relation);
}
