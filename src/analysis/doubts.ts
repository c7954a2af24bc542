/** What stands between a side and an all-clear. */
import { sortBy } from 'es-toolkit';
import { unique } from '../model/collections';
import { factsOf, isCaseDone, lastFact } from '../model/facts';
import { abridge, formatChange, formatPercent, formatRatio, plural, queriesText } from '../model/format';
import type { Side } from '../model/plan';
import type { Comparison, Exercised } from '../model/result';
import type { Run } from '../model/run';
import { diffLinesOf, raisesError } from './diff-lines';
import { formatPlace } from './exercised';
import { gainIn, gainOf, leadingVerdict } from './leading';
import { lockChangeOf, MANY_CORES } from './locking';
import { openMoves } from './qualify';
import { functionGroupsOf, MUST_SHOW, smallestShown } from './share';
import { findsOf, progressOf } from './explored';
import { ratioOf, worstChangeIn } from './query-plans';

/** All of one side. */
export interface SideEvidence {
  run: Run;
  side: Side;
  comparisons: Comparison[];
  exercised?: Exercised;
}

type Check = (evidence: SideEvidence) => string | undefined | false;

const FEW = 3;
/** An undecided case may leave a smaller loss open, if other cases have decided. */
const OPEN_LOSS = 1.1;
/** Counts and times can differ by this much, so a smaller lead that came to nothing leaves no doubt. */
const OPEN_LEAD = 1.3;

/** These keep a gain from being the outcome too. */
const GRAVE: Check[] = [
  ({ run }) => {
    const { cases, matrixSize, shard } = run.plan;
    const total = shard ? cases.length : matrixSize;
    const done = run.status === 'complete' ? cases : cases.filter(({ id }) => isCaseDone(run, id));
    if (done.length < total) return `${done.length} of ${plural(total, 'case')} were measured to the end`;
    return run.status !== 'complete' && 'the run is not complete';
  },

  ({ run, side }) =>
    factsOf(run, 'failure', { side: side.name, kind: 'crash' }).some(({ message }) => !isKill(message)) &&
    'it crashed before the run was resumed, and not since',

  ({ comparisons }) => {
    const odd = comparisons.find(({ findings }) => findings.some(({ code }) => code === 'results-differ'));
    return odd && `its rows on ${odd.workload} differed, too seldom to rule out chance`;
  },

  ({ run, side }) =>
    findsOf(run).some((find) => find.side === side.name && find.kind === 'rows') &&
    'a script that was found gave other rows in psql, though not in the samples',

  ({ run, side }) =>
    findsOf(run).some(
      (find) =>
        find.side === side.name &&
        find.kind === 'loss' &&
        lastFact(run, 'withdrawn', { workload: find.workload }),
    ) && 'a script that was found lost in psql, and could not be sampled',

  ({ run, side }) =>
    progressOf(run).some((each) => each.side === side.name && each.crashes > 0) &&
    "it crashed on the explorer's build, though not on the ordinary one",

  ({ run, side }) => {
    const { suspects = 0, changes = [] } = lastFact(run, 'plans', { side: side.name }) ?? {};
    const worst = worstChangeIn(changes);
    if (suspects > 0) {
      return `it alone failed or gave other rows on ${queriesText(suspects)}, which no script has repeated`;
    }
    return (
      worst &&
      `${worst.name} took ${formatRatio(ratioOf(worst))} as long with its new plan, which no sample has confirmed`
    );
  },

  (evidence) => !!lockChangeOf(evidence.side)?.stronger && lockDoubt(evidence),

  ({ comparisons }) => {
    const worst = undecided(comparisons).find(looksWorse);
    return (
      worst &&
      `${worst.workload} looks worse, at ${formatChange(worst.metrics[worst.metric]?.ratio.estimate ?? 1)}, but is undecided`
    );
  },

  ({ comparisons }) => {
    const [open] = comparisons
      .filter(({ durationSeconds, reach }) => durationSeconds && reach !== 'not-reached')
      .flatMap((each) =>
        openMoves(each).map((name) => ({ ...each, name, gain: gainIn(each.metrics[name]).estimate })),
      )
      .filter(({ gain }) => (gain ?? 1) * OPEN_LEAD < 1);
    return open && `${open.name} looks worse on ${open.workload}, but is undecided`;
  },
];

const OTHERS: Check[] = [
  ({ run, side }) => {
    const { changed = 0, queries = 0 } = lastFact(run, 'plans', { side: side.name }) ?? {};
    const found =
      changed === 0 ? `none of ${queriesText(queries)} has another` : 'no loss was found among them';
    return !!run.plan.queryPlans?.isAlone && `only plans were compared, and ${found}`;
  },

  ({ comparisons }) =>
    comparisons.length > 0 &&
    comparisons.every(({ reach }) => reach === 'not-reached') &&
    'no workload ran the changed code',

  lockDoubt,

  ({ run }) => !!lastFact(run, 'unexplored') && 'no other inputs could be explored',

  ({ run }) => lastFact(run, 'unsustained')?.reason,

  ({ run, side }) => {
    const [lead] = progressOf(run).find((each) => each.side === side.name)?.best ?? [];
    return (
      !!lead &&
      lead.ratio >= OPEN_LEAD &&
      `one input was counted at ${formatRatio(lead.ratio)} the base's ${lead.metric === 'elapsed' ? 'work' : lead.metric}, which no sample has confirmed`
    );
  },

  ({ comparisons }) => {
    const slight = undecided(comparisons).find((each) => (gainOf(each).high ?? 1) < 1 && !looksWorse(each));
    const change = formatChange(slight?.metrics[slight.metric]?.ratio.estimate ?? 1);
    return slight && `${slight.workload} moved by ${change}, as a harmless change of its code could make it`;
  },

  ({ comparisons }) => {
    const open = undecided(comparisons).filter(
      ({ findings }) => !findings.some(({ code }) => code === 'thin-share'),
    );
    // That has been said above.
    if (open.some(looksWorse)) return false;
    const isAlone = !comparisons.some((each) => leadingVerdict(each) === 'no-change');
    const [worst] = sortBy(open, [(each) => gainOf(each).low ?? 0]);
    const low = worst && (gainOf(worst).low ?? 0);
    if (low === undefined || (low * OPEN_LOSS >= 1 && !isAlone)) return false;
    const loss = low < 0.5 ? 'a large loss' : low < 1 && `a loss of ${formatPercent(1 / low - 1)}`;
    return `${worst?.workload} is undecided${loss ? `, and ${loss} is not ruled out` : ''}`;
  },

  ({ side, comparisons, exercised }) => {
    if (!hasCode(side) || comparisons.every(({ reach }) => reach === 'not-reached')) return false;
    if (!exercised) return 'it is not known whether the changed code ran';
    const places = unique([
      ...exercised.missed.map(({ path, line }) => formatPlace(path, line)),
      ...linesNotRun(side, comparisons),
    ]);
    return places.length > 0 && `nothing is known to have run ${abridge(places, FEW)}`;
  },

  ({ side, comparisons, exercised }) => {
    const isJudged = comparisons.some(
      ({ metrics, findings }) =>
        metrics.elapsed.verdict === 'no-change' || findings.some(({ code }) => code === 'thin-share'),
    );
    // What did not run has been named above.
    const missed = exercised?.missed.flatMap(({ functions }) => functions) ?? [];
    const hidden = functionGroupsOf(side)
      .filter((group) => smallestShown(comparisons, group) > MUST_SHOW)
      .flatMap(([name = '']) => (missed.includes(name) ? [] : `${name}()`));
    if (!isJudged || !exercised || hidden.length === 0) return false;
    return comparisons.some(({ share }) => share !== undefined)
      ? `twice the time in ${abridge(unique(hidden), FEW)} would not have shown`
      : "the changed functions' share of the work is not known";
  },
];

/** The gravest first. With `againstGain`, only those that a gain does not answer. */
export function doubtsOf(evidence: SideEvidence, againstGain: boolean): string[] {
  const checks = againstGain ? GRAVE : [...GRAVE, ...OTHERS];
  const doubts = unique(checks.flatMap((check) => check(evidence) || []));
  const isClear = againstGain || evidence.comparisons.some((each) => leadingVerdict(each) === 'no-change');
  return doubts.length > 0 || isClear ? doubts : ['no case was decided'];
}

/** From outside, as the kernel or a user sends it. */
function isKill(message: string): boolean {
  return /signal 9\b|SIGKILL/.test(message);
}

function hasCode({ changes }: Side): boolean {
  return changes.some(({ hunks }) => hunks.some(({ kind }) => kind !== 'inert'));
}

function undecided(comparisons: Comparison[]): Comparison[] {
  return comparisons.filter(
    (each) => leadingVerdict(each) === 'inconclusive' && each.reach !== 'not-reached',
  );
}

function looksWorse(comparison: Comparison): boolean {
  return (gainOf(comparison).estimate ?? 1) * OPEN_LOSS < 1;
}

function lockDoubt({ run, side, comparisons }: SideEvidence): string | undefined {
  const change = lockChangeOf(side);
  const isContended = comparisons.some(({ clients = 1, reach }) => clients > 1 && reach === 'reached');
  const { cores = MANY_CORES } = lastFact(run, 'machine')?.machine ?? {};
  if (!change || (isContended && (!change.stronger || cores >= MANY_CORES))) return undefined;
  const place = formatPlace(change.path, change.line);
  const what = change.stronger
    ? `locks more strongly (${change.stronger} at ${place})`
    : `changes locking at ${place}`;
  if (isContended) return `it ${what}, and ${plural(cores, 'core')} cannot show what that costs on many`;
  return `it ${what}, and that was measured with one client, who never waits for another`;
}

/** A branch that no case took was there, or was put there, for some other input. */
function linesNotRun(side: Side, comparisons: Comparison[]): string[] {
  const hasRun = new Map<string, boolean>();
  const keyOf = (path: string, line: number | string, isAdded: boolean): string =>
    [path, line, isAdded].join();
  for (const { path, counts, removedCounts = {} } of comparisons.flatMap(({ hunks }) => hunks)) {
    for (const lines of [counts, removedCounts]) {
      for (const [line, count] of Object.entries(lines)) {
        const key = keyOf(path, line, lines === counts);
        hasRun.set(key, count > 0 || !!hasRun.get(key));
      }
    }
  }
  return diffLinesOf(side)
    .filter((each) => hasRun.get(keyOf(each.path, each.line, each.isAdded)) === false && !raisesError(each))
    .map(({ path, line, isAdded }) => `${isAdded ? '' : "the base's "}${formatPlace(path, line)}`);
}
