/** Something else in place of a constant argument. */
import type { Place } from '../../sql/rewrite';
import type { Fields } from '../../sql/tree';
import {
  editing,
  expression,
  integerIn,
  isWithin,
  nameIn,
  quoted,
  required,
  spotsIn,
  statement,
  stringIn,
  textOf,
  type Spot,
} from '../edits';
import { patternsFor } from '../patterns';
import { appending, freeName, meaningOfStep, steps, type Script } from '../script';
import { generatorsOf, withColumn, withUsualSizes } from './generators';
import { onlyQuery, someTimed, type Context, type Variations } from './variation';

function isConstantArgument(place: Place): boolean {
  const isConstant =
    (integerIn(place) ?? stringIn(place)) !== undefined ||
    place.type === 'A_ArrayExpr' ||
    (place.type === 'TypeCast' && 'A_Const' in (place.fields.arg as Fields));
  const isArgument =
    place.parent?.type === 'FuncCall' ? place.field === 'args' : place.parent?.type === 'A_Expr';
  return isConstant && isArgument && !isWithin(place, ({ type }) => type === 'RangeFunction');
}

/** A query without FROM gets a table to go through. */
function overRows(script: Script): Script {
  const step = onlyQuery(script);
  const [whole] = spotsIn([step], Boolean);
  if (!whole || whole.place.fields.fromClause) return script;
  const table = freeName(script, 'inputs');
  const made = steps(
    `CREATE TABLE ${table} AS SELECT g AS id FROM generate_series(1, :rows) g`,
    `VACUUM ANALYZE ${table}`,
  );
  return editing(withUsualSizes(appending(script, 'setup', ...made)), [whole], ({ fields }) => {
    fields.fromClause = statement(`SELECT FROM ${table}`).fromClause;
    for (const { ResTarget: target } of required(fields.targetList) as { ResTarget: Fields }[]) {
      target.val = expression(`count(${textOf(target.val)})`);
    }
  });
}

function inColumn(context: Context, script: Script, spot: Spot): Script {
  const { relations } = meaningOfStep(spot.step);
  const generator = context.pick(generatorsOf(script).filter(({ table = '' }) => relations.includes(table)));
  const text = `(${textOf(spot.place.node)})`;
  const varied =
    integerIn(spot.place) !== undefined
      ? [`${text} + g % 100`]
      : stringIn(spot.place) === undefined
        ? []
        : [`${text} || g % 20`, `${text} || md5(g::text)`];
  const [wider, name] = withColumn(script, generator, context.pick([text, ...varied]));
  return editing(wider, [spot], (place) => place.put(expression(name)));
}

export const CONSTANTS: Variations = {
  'a column for a constant': {
    weight: 4,
    suggestedBy: /PG_GETARG|fn_extra|cache|\/adt\//,
    make(context) {
      let script = overRows(context.script);
      const constants = (): Spot[] => spotsIn(script.timed, isConstantArgument);
      // Or else the planner would work the call out once.
      script = inColumn(context, script, context.pick(constants()));
      while (constants().length > 0 && context.chance(0.4)) {
        script = inColumn(context, script, context.pick(constants()));
      }
      return script;
    },
  },
  'another pattern': {
    weight: 1.5,
    suggestedBy: /regex|pattern|like|\bREG_/i,
    make(context) {
      const patternsAt = ({ parent, field, list, node }: Place): string[] =>
        parent && (field === 'rexpr' || (field === 'args' && list?.[1] === node))
          ? patternsFor(nameIn(parent))
          : [];
      const spot = someTimed(context, (place) => patternsAt(place).length > 0);
      const pattern = expression(quoted(context.pick(patternsAt(spot.place))));
      return editing(context.script, [spot], (place) => place.put(pattern));
    },
  },
  'an odd constant': {
    weight: 1.5,
    suggestedBy: /\/adt\/|overflow|negative|multibyte|mblen|encoding/i,
    make(context) {
      const spot = someTimed(context, (place) => place.type === 'A_Const' && isConstantArgument(place));
      const text = stringIn(spot.place);
      const odd =
        text === undefined
          ? ['0', '-1', `-${integerIn(spot.place)}`, '2147483647', '-2147483647']
          : ['', text.replace(/\w/g, '€'), `é${text}`, text.repeat(20), `${text}  `].map(quoted);
      return editing(context.script, [spot], (place) => place.put(expression(context.pick(odd))));
    },
  },
};
