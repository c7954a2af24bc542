/** What a reply says of its sides against each other. The outcome is of each against the base. */
import { maxBy, sortBy } from 'es-toolkit';
import { isChange } from '../analysis/leading';
import { groupBy } from '../model/collections';
import { commitsOf } from '../model/facts';
import { formatList } from '../model/format';
import type { Comparison, Result } from '../model/result';
import { isSwept } from '../model/sweep';
import { caseLabel } from './cases';
import { inWords, moveText, namedSizeOf, rangeText, sizeOf, type Move } from './ratios';
import { moveOf, stepMoveOf, stepText } from './wording';

const PREDICATES: Record<string, string> = {
  'no-change': 'makes no change',
  inconclusive: 'is undecided',
  invalid: 'gives other results',
};

export function stepSentence(result: Result): string {
  const { plan, comparisons } = result;
  const [commits, last] = [commitsOf(plan), plan.sides.at(-1)];
  if (commits.length > 1) return seriesSentence(result, commits);
  const stepped = sortBy(
    comparisons.filter(({ side, step }) => side === last?.name && step),
    [({ step }) => step?.gain.estimate],
  );
  const [worst] = stepped;
  const moves = stepped.flatMap((each) => stepMoveOf(each) ?? []);
  const [move, second] = moves;
  if (!last || isSwept(last) || !worst || !move) return '';
  const [side, previous] = [`"${last.name}"`, `"${worst.step?.previous}"`];
  if (second) return `Against ${previous}, ${side} ${tallyText(moves)}.`;
  const where = plan.cases.length > 1 ? ` on ${caseLabel(plan, worst)}` : '';
  const range = rangeText(move);
  const interval = range ? `95% interval ${range}` : 'no interval';
  return isChange(move.verdict) && move.metric === 'elapsed'
    ? `${side} is ${moveText(move)} than ${previous}${where} (${interval}).`
    : `Against ${previous}, ${side} ${predicateOf(move)}${where}: ${namedSizeOf(move)} (${interval}).`;
}

function seriesSentence({ comparisons }: Result, commits: string[]): string {
  const whole = comparisons.filter(({ side }) => side === commits.at(-1)).map(moveOf);
  const moved = comparisons.filter(({ side, step }) => commits.includes(side) && isChange(step?.verdict));
  const sizeOfStep = ({ step }: Comparison): number => Math.abs(Math.log(step?.gain.estimate ?? 1));
  const largest = maxBy(moved, sizeOfStep);
  return [
    whole[0] && `The whole series${whole.length > 1 ? ` ${tallyText(whole)}` : `: ${moveText(whole[0])}`}.`,
    largest && `The largest step is ${largest.side}: ${stepText(largest)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function predicateOf({ metric, verdict }: Move): string {
  return PREDICATES[verdict] ?? `is ${inWords(metric, verdict)}`;
}

/** `moves` are worst first. */
function tallyText(moves: Move[]): string {
  const clauses = [...groupBy(moves, ({ verdict }) => verdict)].map(([verdict, own]) => {
    const extreme = own.at(verdict === 'better' ? -1 : 0) as Move;
    const figure = isChange(verdict) ? ` (${own.length > 1 ? 'up to ' : ''}${sizeOf(extreme)})` : '';
    return `${predicateOf(extreme)} in ${own.length}${figure}`;
  });
  return `${formatList(clauses)} of ${moves.length} cases`;
}
