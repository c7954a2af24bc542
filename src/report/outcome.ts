/** The words with which every report and the page begin. */
import { gainIn } from '../analysis/leading';
import { functionGroupsOf, smallestShown } from '../analysis/share';
import { groupBy, unique } from '../model/collections';
import { commitsOf } from '../model/facts';
import { abridge, cut, formatPercent, plural } from '../model/format';
import type { JudgedName } from '../model/metrics';
import type { Failure } from '../model/outcome';
import type { Comparison, MetricComparison, Result } from '../model/result';
import { bisectionLead } from './bisection';
import { comparisonLabel } from './cases';
import { amountsText, newsIn } from './metrics';
import { verbatim, WIDTH, wrap } from './plain-text';
import { moveText } from './ratios';
import { changeText, moveOf, smallLossText } from './wording';

const MOST_DOUBTS = 3;
const MOST_METRICS = 2;
const FAULTS = { crash: 'crashes the server', hang: 'hangs', error: 'fails' };

/** What the outcome rests on, as sentences. The statement that failed is apart, since its spaces matter. */
export function outcomeReasons(result: Result): string {
  if (result.kind === 'bisection') return bisectionLead(result);
  const { outcome, sides, comparisons: all } = result;
  // Of the sides that lose, the first is where that began. Of those that gain, the last is the newest.
  const side =
    (outcome === 'faster' ? sides.toReversed() : sides).find((each) => each.outcome === outcome)?.name ?? '';
  const subject = sides.length > 2 ? `"${side}"` : 'The patch';
  const comparisons = all.filter((each) => each.side === side);
  switch (outcome) {
    case 'crashes': {
      const { kind = 'error', workload } = faultOf(result) ?? {};
      return `${subject} ${FAULTS[kind]} on ${workload}, and the base does not.`;
    }
    case 'wrong-results': {
      const wrong = comparisons.filter(({ isInvalid }) => isInvalid);
      const isDamage = wrong[0]?.findings.some(({ code }) => code === 'data-damaged');
      const what = isDamage ? 'damages a table or an index' : 'gives other rows than the base';
      return `${subject} ${what} on ${labelOf(result, wrong)}.`;
    }
    case 'slower':
    case 'trade-off':
    case 'faster': {
      const moves = [
        outcome !== 'faster' && `loses on ${movesText(result, comparisons, 'losses')}`,
        outcome !== 'slower' && `gains on ${movesText(result, comparisons.toReversed(), 'gains')}`,
      ];
      return `${subject} ${moves.filter(Boolean).join(', and ')}.${otherLosers(result, side)}${caveats(result, comparisons)}`;
    }
    case 'no-change':
      return `${evidenceText(result, side, comparisons)}${caveats(result, comparisons)}`;
    default:
      return doubtsText(result) + caveats(result, comparisons);
  }
}

/** Or else a later version would seem to have mended the loss. The later commits of a series only inherit it. */
function otherLosers({ plan, comparisons }: Result, named: string): string {
  const told = [named, ...commitsOf(plan)];
  const losing = comparisons.filter(({ side, losses }) => !told.includes(side) && losses.length > 0);
  const names = unique(losing.map(({ side }) => `"${side}"`));
  return names.length > 0
    ? ` ${names.length > 2 ? plural(names.length, 'more side') : names.join(' and ')} ${names.length > 1 ? 'lose' : 'loses'} too.`
    : '';
}

export function outcomeLines(result: Result, mostOfStatement = 12): string[] {
  const statement = faultOf(result)?.statement?.split('\n') ?? [];
  return [
    ...wrap(
      `${outcomeTitle(result)}. ${outcomeReasons(result)}${statement.length > 0 ? ' The statement:' : ''}`,
      '',
      '',
    ),
    ...statement.slice(0, mostOfStatement).map((line) => cut(verbatim(`  ${line}`), WIDTH)),
    ...(statement.length > mostOfStatement ? ['  …'] : []),
  ];
}

/** The failure that is the outcome. */
export function faultOf({ failures }: Pick<Result, 'failures'>): Failure | undefined {
  return failures.find(({ kind }) => kind);
}

export function outcomeTitle({ outcome, status }: Pick<Result, 'outcome' | 'status'>): string {
  return `Outcome${status === 'running' ? ' so far' : ''}: ${outcome}`;
}

function labelOf(result: Result, [first, ...more]: Comparison[]): string {
  const label = first && comparisonLabel({ ...result.plan, sides: [result.plan.sides[0]] }, first);
  return `${label}${more.length > 0 ? ` and ${plural(more.length, 'more case')}` : ''}`;
}

function movesText(result: Result, comparisons: Comparison[], way: 'losses' | 'gains'): string {
  const worstLoss = ({ losses, metrics }: Comparison): number =>
    Math.min(...losses.map((name) => gainIn(metrics[name]).estimate ?? 0));
  // Of gains, one on a replayed disk is the figure to quote.
  const moved = comparisons
    .filter((each) => each[way].length > 0)
    .sort((a, b) =>
      way === 'gains' ? Number(!a.diskProfile) - Number(!b.diskProfile) : worstLoss(a) - worstLoss(b),
    );
  const [first] = moved as [Comparison];
  const label = labelOf(result, [first]);
  const more = moved.length > 1 ? ` and in ${plural(moved.length - 1, 'more case')}` : '';
  return `${label} (${metricsText(first, first[way])})${more}`;
}

export function metricsText(comparison: Comparison, names: JudgedName[]): string {
  const texts = newsIn(names)
    .slice(0, MOST_METRICS)
    .map((name) => {
      if (name === 'elapsed') return moveText(moveOf({ ...comparison, metric: name }));
      const compared = comparison.metrics[name] as MetricComparison;
      return `${name} ${amountsText(compared).join('→')}, ${changeText(compared)}`;
    });
  return texts.join('; ');
}

function evidenceText({ plan }: Result, name: string, comparisons: Comparison[]): string {
  const side = plan.sides.find((each) => each.name === name);
  const groups = side ? functionGroupsOf(side) : [];
  const factor = Math.max(...groups.map((group) => smallestShown(comparisons, group)));
  const tried = `${plural(comparisons.length, 'input')} ${comparisons.length > 1 ? 'were' : 'was'} tried`;
  if (groups.length === 0) {
    return `${tried}, and a change of ${comparisons[0]?.bandPercent}% would have shown.`;
  }
  const which = groups.length > 1 ? 'any changed function' : `${groups[0]?.[0]}()`;
  return `${tried}, and ${formatPercent(factor - 1)} more time in ${which} would have shown.`;
}

function doubtsText({ doubts, sides }: Result): string {
  const [side, own = []] = [...groupBy(doubts, (doubt) => doubt.side)].at(-1) ?? [];
  const reasons = own.slice(0, MOST_DOUBTS).map(({ reason }) => reason);
  return `${sides.length > 2 ? `For "${side}", this` : 'This'} is no all-clear: ${reasons.join('; ')}.`;
}

function caveats(result: Result, comparisons: Comparison[]): string {
  const small = comparisons.filter(({ isSmallLoss }) => isSmallLoss);
  const isCredited = result.outcome !== 'slower' && result.outcome !== 'unknown';
  const unchecked = isCredited ? comparisons.filter((each) => !each.areResultsCompared) : [];
  const workloads = unique(unchecked.map(({ workload }) => workload));
  return [
    small[0] && ` There is a small loss on ${labelOf(result, small)}: ${smallLossText(small[0])}.`,
    workloads.length > 0 &&
      ` Results were not compared${unchecked.length < comparisons.length ? ` on ${abridge(workloads, 2)}` : ''}.`,
  ]
    .filter(Boolean)
    .join('');
}
