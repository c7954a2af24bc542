/**
 * Five crashes and then five wrong results, of the same kind as those in special-faults.ts. They measure the explorer
 * on patches that it was not tuned to, so do not read on if you work on it.
 */
export const FAULTS_SET_ASIDE = {};
