/** Whether every correct server gives the same rows for a candidate. Only then are other rows held against a patch. */
import { hasDefinedRows, named, wordsIn } from '../sql/functions';
import { placesOf, stringIn } from './edits';
import { meaningOfStep, mentions, stepsOf, type Script, type Step } from './script';

const ALWAYS_INEXACT = 'corr regr_* covar_*';
/** The last bits of these depend on the order of the rows, if the values are of floating point. */
const addsUp = named(`sum avg stddev* var_* variance ${ALWAYS_INEXACT}`);
const isInexact = named(`float* real double random* point box circle polygon ts_rank* *similarity
  sqrt cbrt exp ln log log10 pow power sin cos tan pi date_part ${ALWAYS_INEXACT}`);
/** Each call gives the next value, to whichever row comes next. */
const isDrawn = named('random* nextval');
const isRandom = named('random*');
const numbersRows = named('*serial* identity nextval');

export function drawsAtRandom({ sql }: Step): boolean {
  return wordsIn(sql).some(isRandom);
}

function readsTable({ sql }: Step): boolean {
  return placesOf(sql).some(({ type }) => type === 'RangeVar');
}

/** A load that reads no table goes through its series in order, so it may gather that into a value. */
function isGenerated(step: Step): boolean {
  const { verb, type, relations } = meaningOfStep(step);
  return step.ending
    ? relations.length === 0
    : (verb === 'insert' || type === 'CreateTableAsStmt') && relations.length === 1 && !readsTable(step);
}

/** The row that comes first gets the first number, or wins over another with its key. */
function writesByOrder(step: Step, isNumbered: boolean): boolean {
  const { verb } = meaningOfStep(step);
  const isInsert = verb === 'insert' || verb === 'merge';
  return readsTable(step) && (verb === 'update' || (isInsert && (isNumbered || mentions(step, 'conflict'))));
}

/** It takes its numbers in the one order that it can have. */
function countsOff(step: Step): boolean {
  const hasOrders = placesOf(step.sql).some(
    ({ type, field, list = [] }) =>
      ['JoinExpr', 'SubLink', 'RangeSubselect', 'SortBy'].includes(type) ||
      (field === 'fromClause' && list.length > 1),
  );
  return meaningOfStep(step).type === 'SelectStmt' && !readsTable(step) && !hasOrders && !drawsAtRandom(step);
}

/** `hasNoTies`: wherever the timed steps go by an order, that order is total. */
export function isDefined(script: Script, hasNoTies = false): boolean {
  if (script.timed.every(({ sql }) => sql === script.definedSql)) return true;
  const earlier = [...script.setup.filter((step) => !isGenerated(step)), ...script.before];
  const open = [...earlier, ...script.timed];
  const textOf = (some: Step[]): string =>
    some.map(({ sql }) => sql.replace(/\bOFFSET 0\b/gi, '')).join('\n');
  const [words, openWords] = [wordsIn(textOf(stepsOf(script))), wordsIn(textOf(open))];
  const strings = script.timed.flatMap(({ sql }) => placesOf(sql).flatMap((place) => stringIn(place) ?? []));
  return (
    hasDefinedRows([textOf(earlier), ...strings].join('\n')) &&
    hasDefinedRows(textOf(script.timed), hasNoTies) &&
    !open.some((step) => wordsIn(step.sql).some(isDrawn) && !countsOff(step)) &&
    !(openWords.some(addsUp) && words.some(isInexact)) &&
    !open.some((step) => writesByOrder(step, words.some(numbersRows)))
  );
}
