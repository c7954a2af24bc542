/** Options, constants and clauses from the tree's tests, in combinations that those do not have. */
import { editing, required, spotsIn } from '../edits';
import { graft, keyOfNode } from '../fragments';
import { keyOf, stepsOf } from '../script';
import { someEdge } from './counts';
import type { Variations } from './variation';

export const BORROWED: Variations = {
  'a part of a test': {
    weight: 2,
    make({ script, pick, priors: { fragments } }) {
      const spots = spotsIn(
        stepsOf(script).filter(({ ending }) => !ending),
        (place) => fragments.has(keyOfNode(place)),
      );
      // The more ways the tests have of writing a thing, the more it is their subject.
      const spot = pick(spots, ({ step, place }) => {
        const ways = fragments.get(keyOfNode(place))?.size ?? 0;
        return Math.sqrt(ways) * (script.timed.includes(step) || !place.parent ? 3 : 1);
      });
      const fragment = pick([...required(fragments.get(keyOfNode(spot.place))).values()]);
      const varied = editing(script, [spot], (place) => graft(place, structuredClone(fragment)));
      const reprinted = editing(script, [spot], () => undefined);
      return required(keyOf(varied) !== keyOf(reprinted) && varied);
    },
  },
  'another value of an option': {
    weight: 0.7,
    suggestedBy: /reloption|DefElem|defGet/,
    make({ script, pick, chance }) {
      const spot = pick(
        spotsIn(stepsOf(script), ({ type, parent }) => type === 'Integer' && parent?.type === 'DefElem'),
      );
      const value = someEdge({ pick }) * (chance(0.15) ? -1 : 1);
      return editing(script, [spot], ({ fields }) => (fields.ival = value));
    },
  },
};
