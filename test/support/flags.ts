/** Little data, with no delay and no root. */
export const SMALL = ['--disk', 'local', '--size', '20000'];

/** Enough to see that something works. */
export const QUICK = [...SMALL, '--no-reach'];
