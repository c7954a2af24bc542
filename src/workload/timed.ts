/** Which steps of a posted script are its point. Where the script leaves that in doubt, it asks. */
import type { Fail } from './sections';
import { does, type ScriptStep } from './steps';

/** By the surest sign that the script gives: a marker, \timing around a part, EXPLAIN ANALYZE, or its queries. */
export function chooseTimed(steps: ScriptStep[], fail: Fail): ScriptStep[] {
  const ask: Ask = (step, problem = 'this could be set-up, or what is to be timed') =>
    fail(step?.line ?? 1, `${problem}. Put "-- @measure" above the first statement to time.`);
  const marked = steps.findIndex(({ command }) => command === '@measure');
  const below = marked < 0 ? [] : steps.slice(marked).filter(isTimeable);
  if (below.length > 0) return below.filter((step, index) => index === 0 || isWorthy(step));

  const stretches = underTiming(steps);
  const watched = new Set(stretches.flat());
  const first = steps.findIndex((step) => watched.has(step));
  const isLeftOut = (step: ScriptStep, index: number): boolean =>
    isTimeable(step) && !watched.has(step) && (index < first ? step.role !== 'display' : isWorthy(step));
  const explained = steps.filter(({ role }) => role === 'explained');
  if (first >= 0 && steps.some(isLeftOut)) {
    const chosen = new Set([...stretches.flatMap((stretch) => pointOf(stretch, ask)), ...explained]);
    return steps.filter((step, index) => (chosen.size > 0 ? chosen.has(step) : index === first));
  }
  return explained.length > 0 ? explained : withoutSign(steps, watched, ask);
}

type Ask = (step: ScriptStep | undefined, problem?: string) => Error;

function isTimeable({ meaning, command, role }: ScriptStep): boolean {
  return meaning ? role !== 'setting' : /^\\(ir? |include)/.test(command);
}

function isWorthy({ role }: ScriptStep): boolean {
  return role === 'work' || role === 'call' || role === 'query' || role === 'explained';
}

/** A look into one catalog, as people take to see that something was done. */
export function isLookUp({ role, meaning }: ScriptStep): boolean {
  return role === 'query' && meaning?.relations.length === 1 && !!meaning.relations[0]?.startsWith('pg_');
}

/** What could be timed between each \timing on and its off. */
function underTiming(steps: ScriptStep[]): ScriptStep[][] {
  const stretches: ScriptStep[][] = [];
  let isOn = false;
  for (const step of steps) {
    const [name, value] = step.command.replace(/;$/, '').toLowerCase().split(/\s+/);
    if (name === '\\timing') {
      isOn = value ? /^(on|true|yes|1)$/.test(value) : !isOn;
      stretches.push([]);
    } else if (isOn && isTimeable(step)) stretches.at(-1)?.push(step);
  }
  return stretches;
}

/** Chores are the point of a stretch that has nothing else. */
function pointOf(stretch: ScriptStep[], ask: Ask): ScriptStep[] {
  const firstWrite = stretch.findIndex(({ role }) => role !== 'display' && role !== 'query');
  const worthy = stretch.filter(
    (step, index) => isWorthy(step) && !(firstWrite >= 0 && index > firstWrite && isLookUp(step)),
  );
  const chores = stretch.filter(({ role }) => role === 'chore');
  const [first] = worthy;
  if (!first) {
    const heavy = chores.filter((step) => does(step, 'analyze', 'truncate', 'create', 'drop'));
    const uncleaned = heavy.filter((step, index) => index === 0 || !does(step, 'drop'));
    return heavy.length > 0 ? uncleaned : chores.slice(0, 1);
  }
  // The query may only check what the chore has done.
  const checked = stretch
    .slice(0, stretch.indexOf(first))
    .find((step) => does(step, 'analyze', 'truncate', 'drop') || step.meaning?.type === 'CreateStmt');
  if (checked && first.role === 'query') throw ask(checked);
  return worthy;
}

function withoutSign(steps: ScriptStep[], watched: Set<ScriptStep>, ask: Ask): ScriptStep[] {
  const sql = steps.filter(isTimeable);
  if (sql.length === 1) return sql;
  const acts = steps.filter(({ role }) => role !== 'display' && role !== 'setting');
  const lastToPrepare = acts.findLastIndex(
    (step) => step.role === 'work' || (step.role === 'chore' && !does(step, 'drop', 'truncate')),
  );
  const lastQuery = acts.findLastIndex(({ role }) => role === 'query');
  const toFiles = writingFiles(steps);
  const chosen = acts.filter(
    (step, index) =>
      (step.role === 'query' && !toFiles.has(step)) ||
      (step.role === 'call' && index > Math.max(lastToPrepare, lastQuery)),
  );
  // With nothing else to go by, plans at the end are about the planner.
  const plans = steps
    .slice(steps.indexOf(acts.at(-1) as ScriptStep) + 1)
    .filter((step) => does(step, 'explain'));
  if (chosen.length === 0 && plans.length > 0) return plans;

  const isChosen = new Set(chosen);
  const stopwatch = acts.find((step) => step.readsClock && (step.role !== 'call' || !isChosen.has(step)));
  if (stopwatch) throw ask(stopwatch, 'this reads the clock, so what is to be timed may be here, or below');
  const last = chosen.findLast((step) => !isLookUp(step));
  const doubtful =
    acts
      .slice(last ? acts.indexOf(last) : 0)
      .findLast(({ role }) => role === 'work' || (!last && role === 'call')) ??
    checkedWrite(acts.filter((step) => watched.has(step)));
  if (doubtful) throw ask(doubtful);
  if (chosen.length === 0) throw ask(sql.at(-1), 'nothing shows what is to be timed');
  return chosen;
}

/** With \timing on throughout: a write that is no plain part of loading, so that a query may only be its check. */
function checkedWrite(acts: ScriptStep[]): ScriptStep | undefined {
  const firstWork = acts.findIndex(({ role }) => role === 'work');
  const firstQuery = acts.findIndex(({ role }) => role === 'query');
  const loaded = acts.findIndex(
    (step) => step.role === 'query' || does(step, 'vacuum', 'analyze', 'checkpoint'),
  );
  const lastQuery = acts.findLastIndex(({ role }) => role === 'query');
  return acts.slice(0, lastQuery + 1).find((step, index) => {
    const { role, meaning } = step;
    const next = acts[index + 1];
    if (does(step, 'update', 'delete', 'merge', 'other', 'unknown')) return true;
    if (next?.role !== 'query' || !meaning) return false;
    // Between queries, an index is made or dropped to compare them with and without it.
    if (index > firstQuery && (meaning.type === 'IndexStmt' || does(step, 'drop'))) return false;
    if (does(step, 'alter', 'truncate', 'drop')) return true;
    if ((role !== 'work' && role !== 'call') || does(step, 'vacuum')) return false;
    const readsData = role === 'call' || meaning.relations.some((name) => !meaning.subjects.includes(name));
    const onlyCounts =
      next.meaning?.calls.join() === 'count' && !next.meaning.hasWhere && !next.meaning.maySpill;
    return index > loaded || (readsData && index > firstWork) || (onlyCounts && index + 1 === lastQuery);
  });
}

/** The queries between a \o FILE and the next \o. */
export function writingFiles(steps: ScriptStep[]): Set<ScriptStep> {
  let isToFile = false;
  return new Set(
    steps.filter(({ command, role }) => {
      if (/^\\(o|out)\b/.test(command)) isToFile = /\s(?!'?\/dev\/null)\S/.test(command);
      return isToFile && role === 'query';
    }),
  );
}
