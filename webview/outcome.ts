import { h } from 'jsx-dom';
import type { ComparisonResult } from '../src/model/result';
import { faultOf, outcomeReasons, outcomeTitle } from '../src/report/outcome';
import { stepSentence } from '../src/report/reply-steps';
import type { Child } from './dom';

/** A run that is going on has nothing to say until it has found a loss or a fault. */
export function outcome(result: ComparisonResult): Child {
  if (result.status === 'running' && result.outcome === 'unknown') return undefined;
  const { statement } = faultOf(result) ?? {};
  const steps = stepSentence(result);
  return h(
    'section',
    { class: `outcome ${result.outcome}`, 'aria-label': 'Outcome' },
    h('h2', {}, outcomeTitle(result)),
    h('p', {}, outcomeReasons(result)),
    steps && h('p', {}, steps),
    statement && h('pre', {}, statement),
  );
}
