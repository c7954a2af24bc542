import { makeCase, makeRun, pairsAround } from './runs';

const MB = 2 ** 20;
const SAMPLE = { elapsedMs: 5000, tps: 9000, latencyP99Ms: 0.4, sizeBytes: 10 * MB };

/** Made-up seconds, in which a vacuum comes five times and empties the dead rows. */
function columnsOf(seconds, growth, types) {
  const cycle = Math.ceil(seconds / 5);
  const column = (valueOf) => Array.from({ length: seconds }, (_, second) => valueOf(second));
  const wobble = (second) => 1 + 0.05 * Math.sin(second * 12.9898 + growth);
  return {
    tps: column((second) => Math.round(9000 * wobble(second))),
    ...Object.fromEntries(
      [50, 95, 99].map((rank) => [
        `latencyP${rank}Ms`,
        column((second) => Math.round(rank * 4 * wobble(second)) / 1000),
      ]),
    ),
    tableBytes: column((second) => Math.round(8 * MB * (1 + (growth * second) / seconds))),
    indexBytes: column(() => 2 * MB),
    deadRows: column((second) => (second % cycle) * 900),
    memoryBytes: column(() => 1.5 * MB),
    writes: column((second) => Math.round(300 * wobble(second))),
    walBytes: column((second) => Math.round(4 * MB * wobble(second))),
    vacuums: column((second) => Number(second % cycle === cycle - 1)),
    checkpoints: column((second) => Number(second % (2 * cycle) === cycle)),
    ...Object.fromEntries(
      types.map((type) => [`wal:${type}`, column((second) => Math.round(1e5 * wobble(second)))]),
    ),
  };
}

/** Four pairs. `base` and `patch` are what differs from the usual sample, or give that for each pair. */
export function makeSustainedRun({
  cases = [makeCase()],
  base = {},
  patch = {},
  facts = [],
  seconds = { base: 5, patch: 5 },
  types = ['Heap/INSERT'],
}) {
  const sustain = {
    pace: { tps: 9000, walBytes: 400, turnover: 1e-5 },
    seconds: seconds.base,
    transactions: 45_000,
    settings: { autovacuum: 'on', autovacuum_naptime: '1s' },
  };
  const own = (given, pair) => (typeof given === 'function' ? given(pair) : given);
  const plain = { cache: 'warm', directIo: false, readDelayMs: 0, durationSeconds: seconds.base };
  const run = makeRun({
    cases: cases.map((each) => ({ clients: 1, ...each, ...plain })),
    disk: { backend: 'local' },
    pairs: () =>
      [0, 1, 2, 3].map(
        (pair) => pairsAround({ ...SAMPLE, ...own(base, pair) }, { ...SAMPLE, ...own(patch, pair) })[pair],
      ),
    facts: [
      ...cases.map(({ id }) => ({
        type: 'sampling',
        caseId: id,
        sampling: { method: 'fresh', isPinned: false, sustain },
      })),
      ...facts,
    ],
  });
  const series = run.samples.map((sample, index) => {
    const { caseId, side } = Object.assign(sample, { seriesId: `s${index}` });
    return {
      type: 'series',
      caseId,
      side,
      seriesId: sample.seriesId,
      columns: columnsOf(seconds[side], side === 'base' ? 0 : 2, types),
    };
  });
  return { ...run, facts: [...series, ...run.facts] };
}
