/** A timed query with another select list. */
import { attempt } from 'es-toolkit';
import { named } from '../../sql/functions';
import { placesIn, type Node, type Place } from '../../sql/rewrite';
import { editing, nameIn, spotsIn, targets, textOf } from '../edits';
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

const sumsUp = named('count sum min max avg');
const measures = named('*length cardinality');

/** What a count or a sum is taken of, or nothing for all the columns. */
function summedIn(value: Place): Node | undefined {
  const [inner] = (value.fields.args ?? []) as Node[];
  const place = inner && placesIn(inner)[0];
  return place?.type === 'FuncCall' && measures(nameIn(place) ?? '') ? summedIn(place) : inner;
}

/** If it only counts or sums up its rows, then with those rows. */
export function withAllRows(script: Script): Script {
  const step = onlyQuery(script);
  const values = spotsIn([step], ({ field, parent }) => field === 'val' && !parent?.parent?.parent).map(
    ({ place }) => place,
  );
  const isSum = (place: Place): boolean => sumsUp(nameIn(place) ?? '') && !place.fields.over;
  const whole = spotsIn([step], ({ parent, fields }) => !parent && fields.fromClause && !fields.groupClause);
  return editing(script, values.length > 0 && values.every(isSum) ? whole : [], ({ fields }) => {
    const shown = values.map(summedIn).map((value) => (value ? textOf(value) : '*'));
    fields.targetList = targets(shown.join(', '));
  });
}
