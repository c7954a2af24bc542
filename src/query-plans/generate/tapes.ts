/**
 * A query is made from four rows of random numbers. To make one like it, a few numbers in one row are drawn again,
 * so that it keeps its shape and gets other constants, say.
 */
import { mapValues } from 'es-toolkit';
import { drawOn, type Draw } from '../../explore/draw';

/** With how often each is the one that is changed. */
const ASPECTS = { shape: 3, table: 2, column: 3, value: 3 };
type Aspect = keyof typeof ASPECTS;

export type Tapes = Record<Aspect, number[]>;
export type Draws = Record<Aspect, Draw>;

export function blankTapes(): Tapes {
  return mapValues(ASPECTS, () => []);
}

/** A tape that runs out is filled from `draw`. */
export function playing(tapes: Tapes, draw: Draw): Draws {
  return mapValues(tapes, (tape) => {
    let at = 0;
    return drawOn(() => (tape[at++] ??= draw.uniform()));
  });
}

export function tapesLike(tapes: Tapes, draw: Draw): Tapes {
  const changed = draw.pick(Object.entries(ASPECTS), ([, weight]) => weight)[0];
  return mapValues(tapes, (tape, aspect) => {
    const chance = aspect === changed ? Math.max(aspect === 'value' ? 0.5 : 0, 2 / tape.length) : 0;
    return tape.map((number) => (draw.chance(chance) ? draw.uniform() : number));
  });
}
