import { defineConfig } from 'vitest/config';

const MINUTES = 60_000;

// Only one run measures at a time, and what a test checks for leftovers is the whole machine.
const onRealMachine = {
  fileParallelism: false,
  testTimeout: 5 * MINUTES,
  hookTimeout: 5 * MINUTES,
  globalSetup: 'test/support/build-base.ts',
};

export default defineConfig({
  oxc: { target: 'node20' },
  test: {
    cache: false,
    reporters: ['default', './test/support/no-skips.ts'],
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/{integration,e2e}/**'],
          isolate: false,
          maxWorkers: 2,
          testTimeout: MINUTES,
          sequence: { groupOrder: 1 },
        },
      },
      {
        extends: true,
        test: {
          name: 'integration',
          include: ['test/integration/*.test.ts'],
          ...onRealMachine,
          sequence: { groupOrder: 2 },
        },
      },
      {
        extends: true,
        test: {
          name: 'e2e',
          include: ['test/e2e/*.test.ts'],
          ...onRealMachine,
          globalSetup: [onRealMachine.globalSetup, 'test/support/package-extension.ts'],
          sequence: { groupOrder: 3 },
        },
      },
    ],
  },
});
