/** Apart from the schemas, so that the result page can use these without bundling zod. */

export const BASE = 'base';

export const DEFAULT_BAND_PERCENT = 2;
// Kernels differ in theirs. A large one helps an unpatched base, so it errs against the patch.
export const DEFAULT_READAHEAD_KB = 4096;
export const DEFAULT_SECONDS_PER_CASE = 300;
export const DEFAULT_TIMEOUT_SECONDS = 3600;
