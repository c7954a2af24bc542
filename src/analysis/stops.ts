/**
 * The numbers of pairs at which a run may stop, each with its share of the error rate. The shares add up to
 * one, so by Bonferroni's inequality the intervals hold at all looks together. All are even, so that each
 * side has gone first equally often.
 */
const LOOKS: [pairs: number, share: number][] = [
  [4, 0.2],
  ...[6, 8, 12, 16, 24, 32, 48, 64].map((pairs): [number, number] => [pairs, 0.08]),
  ...[96, 128, 192, 256, 384, 512, 768, 1024].map((pairs): [number, number] => [pairs, 0.02]),
];
export const FIRST_LOOK = 4;
export const LAST_LOOK = 1024;

export function isLook(pairs: number): boolean {
  return LOOKS.some(([look]) => look === pairs);
}

export function nextLook(pairs: number): number {
  return LOOKS.find(([look]) => look > pairs)?.[0] ?? pairs * 2;
}

/** A run that time ends between two looks uses the share of the look that it never reached. */
export function shareAt(pairs: number): number {
  return LOOKS.find(([look]) => look >= pairs)?.[1] ?? 0.02;
}

/**
 * For a number of pairs that someone may have chosen after seeing them, as by cancelling. These shares add up
 * to a fifth, so stopping at the most flattering moment adds at most that to the error rate.
 */
export function unplannedShareAt(pairs: number): number {
  return 0.2 / Math.max(1, pairs * (pairs - 1));
}
