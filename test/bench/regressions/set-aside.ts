/**
 * Two regressions in each area, of the same kind as those in tuning.ts. They measure the explorer on patches that
 * it was not tuned to, so do not read on if you work on it.
 */
export const SET_ASIDE = {};
