/** A timed query with another select list. */
import { attempt } from 'es-toolkit';
import { editing, spotsIn, targets } from '../edits';
import type { Script } from '../script';
import { onlyQuery } from './variation';

const MOST_ITEMS = 12;

/** With each item by itself, if it has several. */
export function itemsOf(script: Script): Script[] {
  const items = spotsIn(
    script.timed.length === 1 ? script.timed : [],
    ({ field, parent, list = [] }) =>
      field === 'targetList' && parent?.type === 'SelectStmt' && !parent.parent && list.length > 1,
  );
  return items
    .slice(0, MOST_ITEMS)
    .flatMap(
      (item) =>
        attempt(() => editing(script, [item], ({ list, node }) => list?.splice(0, Infinity, node)))[1] ?? [],
    );
}

/** With the arguments of its counts in their place. */
export function withAllRows(script: Script): Script {
  const whole = spotsIn(
    [onlyQuery(script)],
    ({ parent, fields }) => !parent && fields.fromClause && !fields.groupClause,
  );
  return editing(script, whole, ({ fields }) => {
    const list = (fields.targetList ?? []) as { ResTarget: { val: { FuncCall?: { args?: unknown[] } } } }[];
    const values = list.flatMap(({ ResTarget }) => ResTarget.val.FuncCall?.args?.slice(0, 1) ?? []);
    fields.targetList = values.length > 0 ? values.map((val) => ({ ResTarget: { val } })) : targets('*');
  });
}
