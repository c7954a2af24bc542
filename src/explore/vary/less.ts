/** A candidate with one thing left out. Shrinking tries them all, and varying now and then. */
import { attempt, chunk } from 'es-toolkit';
import type { Place } from '../../sql/rewrite';
import { editing, placesOf, spotsIn, type Spot } from '../edits';
import { meaningOfStep, replacing, stepsOf, tidied, withoutSteps, type Script, type Step } from '../script';
import type { Variations } from './variation';

const CLAUSES = ['whereClause', 'havingClause', 'limitCount', 'agg_filter'];
const LISTS = [
  'targetList',
  'sortClause',
  'groupClause',
  'tableElts',
  'constraints',
  'fromClause',
  'valuesLists',
  'indexParams',
  'indexIncludingParams',
  'ctes',
];

const MANY_STEPS = 16;

/** The larger cuts first. Each is made only when it is asked for, and may come to nothing. */
export function cutsOf(script: Script): (() => Script | undefined)[] {
  const all = stepsOf(script);
  const isEdge = (step: Step): boolean => ['begin', 'commit', 'rollback'].includes(meaningOfStep(step).verb);
  const without = (some: Step[]): Script => withoutSteps(script, some);
  const about = (name = ''): Step[] =>
    script.setup.filter((step) => meaningOfStep(step).relations.includes(name));
  const made = script.setup
    .map(meaningOfStep)
    .filter(({ type }) => type === 'CreateStmt' || type === 'CreateTableAsStmt');
  const spots = spotsIn(
    all.filter(({ ending }) => !ending).reverse(),
    (place) => canGo(place) || innerOf(place),
  );
  // Without it, a reader's autovacuum would decide what the plan is.
  const upkeep = script.setup.findLast((step) => meaningOfStep(step).type === 'VacuumStmt');
  const loose = all.filter((step) => !isEdge(step) && step !== upkeep).reverse();
  const cuts: (() => Script)[] = [
    ...made.map(
      ({ subjects }) =>
        () =>
          without(about(subjects[0])),
    ),
    ...(script.timed.some(isEdge) ? [() => without(script.timed.filter(isEdge))] : []),
    ...runsOf(loose.filter((step) => !script.timed.includes(step))).map((some) => () => without(some)),
    ...loose.map((step) => () => without([step])),
    ...all.flatMap((step) =>
      halvesOf(step.copyData).map((copyData) => () => replacing(script, step, { ...step, copyData })),
    ),
    ...all
      .filter(({ times }) => times)
      .map((step) => () => ({
        ...script,
        timed: script.timed.map((each) => (each.times === step.times ? { sql: each.sql } : each)),
      })),
    ...spotsIn(script.setup, ({ fields }) => fields.partspec).map((spot) => () => {
      const partitions = about(meaningOfStep(spot.step).subjects[0]).filter(makesPartition);
      return editing(without(partitions), [spot], ({ fields }) => delete fields.partspec);
    }),
    ...spots.map((spot) => () => cut(script, spot)),
    ...spots
      .filter(({ place }) => place.fields.defresult)
      .map(
        (spot) => () =>
          editing(script, [spot], (place) => place.put(place.fields.defresult as Place['node'])),
      ),
    ...spots
      .filter(({ place }) => place.type === 'JoinExpr')
      .map((spot) => () => editing(script, [spot], (place) => place.put(place.fields.rarg as Place['node']))),
  ];
  return cuts.map((make) => () => {
    const less = attempt(make)[1];
    return less && less.timed.some((step) => !isEdge(step)) ? tidied(less) : undefined;
  });
}

/** Halves, quarters and so on of a long list, most of which a test's last statement does not need. */
function runsOf(some: Step[], length = Math.ceil(some.length / 2)): Step[][] {
  return some.length < MANY_STEPS || length < 3
    ? []
    : [...chunk(some, length), ...runsOf(some, Math.ceil(length / 2))];
}

function halvesOf(copyData = ''): string[] {
  const lines = copyData.split(/(?<=\n)/);
  return lines.length > 1 ? chunk(lines, Math.ceil(lines.length / 2)).map((half) => half.join('')) : [];
}

function makesPartition({ sql }: Step): boolean {
  return placesOf(sql).some(({ fields }) => fields.partbound);
}

function canGo({ field, list, parent }: Place): boolean {
  const isOneOfSeveral = !!list && list.length > 1;
  return (
    CLAUSES.includes(field) ||
    (LISTS.includes(field) && (isOneOfSeveral || field === 'sortClause' || field === 'constraints')) ||
    ((parent?.type === 'BoolExpr' || parent?.type === 'CaseExpr') && isOneOfSeveral)
  );
}

/** What is left of a join without its right side, or of a value without the cast, the NULLs or the function around it. */
function innerOf({ type, field, fields, parent }: Place): unknown {
  if (type === 'JoinExpr') return fields.larg;
  if (field !== 'val' || !parent?.parent?.parent) return undefined;
  const [first] = (fields.args ?? []) as { CaseWhen?: { result: unknown } }[];
  return type === 'TypeCast'
    ? fields.arg
    : type === 'CaseExpr'
      ? first?.CaseWhen?.result
      : type === 'A_Expr'
        ? fields.lexpr
        : type === 'FuncCall'
          ? first
          : undefined;
}

function cut(script: Script, spot: Spot): Script {
  return editing(script, [spot], (place) => {
    place.put(innerOf(place) as Place['node'] | undefined);
    // AND and OR need two.
    if (place.parent?.type === 'BoolExpr' && place.list?.length === 1) place.parent.put(place.list[0]);
  });
}

export const LESS: Variations = {
  less: { weight: 6, make: ({ script, pick }) => pick(cutsOf(script))() ?? script },
};
