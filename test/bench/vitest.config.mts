import { defineConfig } from 'vitest/config';

// Benchmarks, run by `npm run bench`. They print figures beside their targets, and are no part of `npm test`.
export default defineConfig({
  oxc: { target: 'node20' },
  test: {
    cache: false,
    include: ['test/bench/*.bench.ts'],
    globalSetup: 'test/support/prepare.ts',
    fileParallelism: false,
    disableConsoleIntercept: true,
    testTimeout: 3_600_000,
    hookTimeout: 600_000,
  },
});
