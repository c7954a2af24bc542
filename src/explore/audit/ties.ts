/** Makes a query's rows a function of its data, by giving every order in it a last key that leaves no ties. */
import { range } from 'es-toolkit';
import { named } from '../../sql/functions';
import type { Node, Place } from '../../sql/rewrite';
import type { Fields } from '../../sql/tree';
import { editing, expression, nameIn, required, spotsIn, statement, targets, textOf } from '../edits';
import type { Script } from '../script';

function sortBy(keys: string[]): Node[] {
  return statement(`SELECT ORDER BY ${keys.join(', ')}`).sortClause as Node[];
}

function append(fields: Fields, field: string, nodes: Node[]): void {
  fields[field] = [...((fields[field] ?? []) as Node[]), ...nodes];
}

/** As text, since not every type can be sorted. */
const asText = (node: unknown): string => `(${textOf(node)})::text`;

function selectAround(place: Place | undefined): Fields {
  return required(place).type === 'SelectStmt' ? required(place).fields : selectAround(place?.parent);
}

/** Of each item of its FROM. */
function wholeRowsOf({ fromClause = [] }: Fields): string[] {
  return (fromClause as Node[]).flatMap((item) => {
    const { alias, relname, larg, rarg } = Object.values(item)[0] as Fields;
    const name = ((alias as Fields | undefined)?.aliasname ?? relname) as string | undefined;
    return name ? `ROW("${name}".*)::text` : wholeRowsOf({ fromClause: [required(larg), rarg] });
  });
}

function isDistinctOn({ distinctClause = [] }: Fields): boolean {
  return (distinctClause as Node[]).some((each) => Object.keys(each).length > 0);
}

function keysOfOutput(select: Fields): string[] {
  const leftmost = (arm: Fields): Fields => (arm.larg ? leftmost(arm.larg as Fields) : arm);
  const values = (required(leftmost(select).targetList) as { ResTarget: Fields }[]).map(
    ({ ResTarget }) => ResTarget.val,
  );
  const isStar = (value: unknown): boolean => textOf(value).endsWith('*');
  // These can be sorted only by their columns as they are.
  if (select.larg ?? (select.distinctClause && !isDistinctOn(select))) {
    return range(1, required(!values.some(isStar) && values.length) + 1).map(String);
  }
  return values.flatMap((value) => (isStar(value) ? wholeRowsOf(select) : asText(value)));
}

function picksRows({ type, fields }: Place): boolean {
  const skips = !!fields.limitOffset && textOf(fields.limitOffset) !== '0';
  return type === 'SelectStmt' && (!!fields.limitCount || skips || isDistinctOn(fields));
}

/** Not just the name of one. */
function isWindow({ type, field, fields }: Place): boolean {
  return type === 'WindowDef' && !(field === 'over' && fields.name);
}

function gathers(place: Place): boolean {
  return place.type === 'FuncCall' && /_agg(_|$)/.test(nameIn(place) ?? '') && !place.fields.over;
}

const [HAS_FRAME, BY_ROWS] = [0x1, 0x4];
const treatsPeersAlike = named('*rank cume_dist count sum avg min max bool_* bit_*');

/** A further key would change what such a frame means, if it were allowed. */
function goesByPeers({ fields }: Place): boolean {
  return (Number(fields.frameOptions) & (HAS_FRAME | BY_ROWS)) === HAS_FRAME;
}

/** Counts the rows of a frame in place of picking one of them. */
function withoutPicks(script: Script): Script {
  const picks = spotsIn(script.timed, (place) => place.fields.over && !treatsPeersAlike(nameIn(place) ?? ''));
  const { funcname, agg_star } = Object.values(expression('count(*)'))[0] as Fields;
  return editing(script, picks, ({ fields }) =>
    Object.assign(fields, { funcname, agg_star, args: undefined }),
  );
}

/** Throws `NoEdit` where that cannot be done. */
export function withoutTies(given: Script): Script {
  // Rows that are alike would get their places in two windows in any combination.
  const windows = spotsIn(given.timed, isWindow);
  required(windows.length <= 1);
  const script = windows.some(({ place }) => goesByPeers(place)) ? withoutPicks(given) : given;
  const spots = spotsIn(
    script.timed,
    (place) => picksRows(place) || (isWindow(place) && !goesByPeers(place)) || gathers(place),
  );
  // The inner ones first, since a key is a copy of what is within.
  return editing(script, spots.reverse(), (place) => {
    const { type, fields } = place;
    if (type === 'SelectStmt') append(fields, 'sortClause', sortBy(keysOfOutput(fields)));
    else if (type === 'WindowDef') append(fields, 'orderClause', sortBy(wholeRowsOf(selectAround(place))));
    else {
      const keys = (required(fields.args) as Node[]).map(fields.agg_distinct ? textOf : asText);
      append(fields, 'agg_order', sortBy(keys));
    }
  });
}

/** Rows are compared in any order, so each row of a sort is given its rank, which ties do not change. */
export function withRanks(script: Script): Script {
  const isSorted = ({ type, parent, fields }: Place): unknown =>
    type === 'SelectStmt' &&
    (!parent || parent.type === 'RangeSubselect') &&
    fields.sortClause &&
    !(fields.limitCount ?? fields.distinctClause ?? fields.larg);
  return editing(script, spotsIn(script.timed, isSorted), ({ fields }) => {
    const ranked = targets('rank() OVER ()') as [{ ResTarget: { val: { FuncCall: { over: Fields } } } }];
    ranked[0].ResTarget.val.FuncCall.over.orderClause = fields.sortClause;
    append(fields, 'targetList', ranked);
  });
}
