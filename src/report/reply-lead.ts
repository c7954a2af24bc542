/** The sentence that sums up a reply's table. */
import { maxBy } from 'es-toolkit';
import { gainOf, isChange, isLoss, leadingVerdict } from '../analysis/leading';
import { commitsOf } from '../model/facts';
import { formatList, formatRatio } from '../model/format';
import type { Comparison, Result } from '../model/result';
import { wrap } from './plain-text';
import { figureText, intervalText, inWords, smallLossText, stepText, verdictLabel } from './wording';

const PREDICATES: Record<string, string> = {
  faster: 'is faster',
  slower: 'is slower',
  better: 'is better',
  worse: 'is worse',
  'no-change': 'makes no change',
  'small-loss': 'has a small loss',
  inconclusive: 'is undecided',
  'not-reached': 'is not run',
  invalid: 'gives other results',
};

export function leadSentence(result: Result): string {
  const { status, comparisons, plan } = result;
  if (comparisons.length === 0) return '';
  const commits = commitsOf(plan);
  const last = comparisons.filter(({ side }) => side === commits.at(-1));
  const isSeries =
    commits.length > 1 &&
    commits.length === plan.sides.length - 1 &&
    last.length > 0 &&
    !comparisons[0]?.isInvalid;
  const isPatched = plan.sides
    .slice(1)
    .some(({ changes, settings }) => changes.length + Object.keys(settings).length > 0);
  const subject = isSeries
    ? 'the whole series'
    : plan.sides.length > 2
      ? 'a side'
      : isPatched
        ? 'the patch'
        : 'the base, against itself,';
  const whole = clauseOf(comparisons, subject, true);
  const clause = isSeries
    ? `${clauseOf(last, subject, false)}${largestStep(comparisons)}`
    : wrap(`so far, ${whole}.`).length <= 2
      ? whole
      : clauseOf(comparisons, subject, false);
  // Or else it would seem to contradict an outcome that another metric decided.
  const isByAnother = comparisons.some(({ metric, losses, gains }) =>
    [losses, gains].some(([first = metric]) => first !== metric),
  );
  const scope = isByAnother && comparisons[0]?.metric === 'elapsed' ? 'in elapsed time, ' : '';
  const sentence = `${status === 'complete' ? '' : 'so far, '}${scope}${clause}.`;
  return sentence.charAt(0).toUpperCase() + sentence.slice(1);
}

/** `comparisons` are worst first. */
function clauseOf(comparisons: Comparison[], subject: string, hasRoom: boolean): string {
  const [worst, second] = comparisons as [Comparison, ...Comparison[]];
  if (!second) {
    const opening = `${subject} ${worst.isSmallLoss ? `is ${smallLossText(worst)},` : PREDICATES[verdictLabel(worst)]} on ${worst.workload}`;
    if (worst.isInvalid) return `${opening}, so its times cannot be compared`;
    return `${opening}: ${figureText(worst)}${hasRoom ? ` (${intervalText(worst)})` : ''}`;
  }
  const kinds: [Comparison[], string][] = [
    [comparisons.filter(({ isInvalid }) => isInvalid), ''],
    [comparisons.filter(isLoss), 'down to'],
    [comparisons.filter((each) => leadingVerdict(each) === 'better').reverse(), 'up to'],
    [comparisons.filter(({ isSmallLoss }) => isSmallLoss), ''],
    [comparisons.filter((each) => verdictLabel(each) === 'no-change'), ''],
    [comparisons.filter((each) => leadingVerdict(each) === 'inconclusive'), ''],
  ];
  const clauses = kinds.flatMap(([own, extent]) => {
    const [extreme] = own;
    if (!extreme) return [];
    const figure = `${own.length > 1 ? `${extent} ` : ''}${formatRatio(gainOf(extreme).estimate ?? 1)}`;
    return `${PREDICATES[extreme.isSmallLoss ? 'small-loss' : inWords(extreme.metric, leadingVerdict(extreme))]} in ${own.length}${extent && hasRoom ? ` (${figure})` : ''}`;
  });
  const metric = worst.metric === 'elapsed' ? '' : ` by ${worst.metric}`;
  return `of ${comparisons.length} ${subject === 'a side' ? 'comparisons' : 'cases'}${metric}, ${subject} ${formatList(clauses)}`;
}

function largestStep(comparisons: Comparison[]): string {
  const moved = comparisons.filter(({ step }) => isChange(step?.verdict));
  const largest = maxBy(moved, ({ step }) => Math.abs(Math.log(step?.gain.estimate ?? 1)));
  return largest ? `; the largest step is ${largest.side} (${stepText(largest)})` : '';
}
