import { describe, expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { compareRuns } from '../../src/report/compare-runs';
import { csvReport } from '../../src/report/csv';
import { pageHtml } from '../../src/report/html';
import { markdownReport } from '../../src/report/markdown';
import { detailsReport } from '../../src/report/details';
import { replyReport } from '../../src/report/reply';
import { resultLines } from '../../src/report/plain-text';
import { HUNK, makeCase, makeLargeRun, makeRun, makeSide, pairsAround } from '../support/runs';
import { formatBounds } from '../../src/model/format';
import { subjectOf } from '../../src/report/setup';
import { PRESETS } from '../../src/model/disk-profile';

const HOSTILE = '=1+1 </script><img src=x onerror=alert(1)> | [a](b) \x1b[2J "é"';
const pairs = () => pairsAround({ elapsedMs: 200 }, { elapsedMs: 100 });
const hostile = analyse(
  makeRun({
    cases: [makeCase({ workload: HOSTILE })],
    sides: [makeSide('patch', { subject: `${HOSTILE} ${'x'.repeat(200)}` })],
    pairs,
  }),
);
const large = analyse(makeLargeRun());

describe('the text for mail', () => {
  test("has the thread's result line", () => {
    const run = makeRun({
      cases: [makeCase({ workload: 'pgstatindex' })],
      pairs: () => [
        [
          { elapsedMs: 5490.6, reads: 2745, ioTimeMs: 5481.54 },
          { elapsedMs: 37.897, reads: 173, ioTimeMs: 7.82 },
        ],
      ],
    });
    expect(resultLines(analyse(run).comparisons[0]).join('')).toBe(
      'pgstatindex_medium  base= 5490.6ms  patch= 37.9ms  144.88x  ( 99.3%)  (reads=2745→173, io_time=5481.54→7.82ms)',
    );
  });

  test.each([large, hostile])('keeps to 72 columns and has no control characters, case %#', (result) => {
    const lines = detailsReport(result).split('\n');
    // A command is broken only between its words.
    const isTooWide = (line) => line.length > 72 && !line.startsWith('    --workload');
    expect(lines.filter((line) => isTooWide(line) || /\p{Cc}/u.test(line))).toEqual([]);
  });

  test('starts with the worst, and has conditions, counts, the mean and the latency curve', () => {
    const text = detailsReport(large).replace(/\s+/g, ' ');
    expect(/(\w+)_medium base=/.exec(text)[1]).toBe('early_limit');
    for (const part of [
      '6 pairs',
      'reach: unknown (1 hunk not counted)',
      'io_uring, direct I/O, cold cache',
      'simulated latency (fuse): reads 2.1 ms (2 asked)',
      'over 48 cases',
      'By measured read latency',
    ]) {
      expect(text).toContain(part);
    }
  });

  test('does not let a gain on a simulated disk stand alone', () => {
    expect(detailsReport(analyse(makeRun({ pairs }))).replace(/\s+/g, ' ')).toContain(
      '--read-delay 0,0.1,0.5,2',
    );
  });
});

test('Markdown shows markup as text', () => {
  const markdown = markdownReport(hostile);
  expect(markdown).toContain(String.raw`\</script\>\<img src=x onerror=alert(1)\> \| \[a\](b)`);
  expect(markdown).not.toMatch(/[^\\]<img/);
});

test("Markdown shows a server's log on its own lines", () => {
  const message = '"patch" failed on job: the server crashed\nLOG:  *signal* 11\nDETAIL:  SELECT 1';
  const facts = [{ type: 'failure', caseId: 'c1', side: 'patch', message }];
  expect(markdownReport(analyse(makeRun({ pairs, facts })))).toContain(
    'the server crashed\n\n    LOG:  *signal* 11\n    DETAIL:  SELECT 1\n',
  );
});

test('the details give the three dearest changed lines with their source, and name the side', () => {
  const code = ['cheap();', 'dear(); /* why */', 'dearest();', 'middling();'];
  const diff = `--- a/src/scan.c\n+++ b/src/scan.c\n@@ -10,1 +10,4 @@\n-\told();\n${code.map((line) => `+\t${line}\n`).join('')}`;
  const changes = [{ path: 'src/scan.c', oldPath: 'src/scan.c', hunks: [{ ...HUNK, newCount: 4 }] }];
  const lines = { base: { 10: 700 }, v1: { 10: 5, 11: 800, 12: 900, 13: 600 }, v2: { 10: 1 } };
  const facts = Object.entries(lines).map(([side, own], index) => ({
    ...{ type: 'instructions', caseId: 'c1', side, total: 1e4, countedBy: 'valgrind' },
    ...{ functions: { scan: 1000 * (index + 1) }, lines: { 'src/scan.c': own } },
  }));
  const sides = ['v1', 'v2'].map((name) => makeSide(name, { diff, changes }));
  const result = analyse(makeRun({ sides, pairs, facts, cases: [makeCase({ cache: 'warm' })] }));
  expect(detailsReport(result)).toContain(`
  scan.c:12: 900 instructions
    + dearest();
  scan.c:11: 800 instructions
    + dear();
  the base's scan.c:10: 700 instructions
    - old();
`);
  expect(markdownReport(result)).toContain('| scan.c:12 | 900 | + dearest(); |');
  expect(replyReport(result)).toContain(
    'v1: own instructions of scan(): 1000→2000\nv2: own instructions of scan(): 1000→3000\n',
  );
});

test("a program's CPU is judged by itself, and given beside the server's", () => {
  const taking = (programCpuMs) => ({ elapsedMs: 100, programCpuMs, userCpuMs: programCpuMs + 30 });
  const result = analyse(makeRun({ pairs: () => pairsAround(taking(20), taking(50)) }));
  expect(result.comparisons[0].losses).toEqual(['program_cpu', 'cpu']);
  expect(detailsReport(result)).toContain("CPU, ms: the program's 20→50, the server's 30→30");
  expect(replyReport(result)).toContain('program_cpu worse: 20 ms→50 ms, 2.50x more');
});

test('CSV has a row for each comparison, and no formulas', () => {
  expect(csvReport(large).trimEnd().split('\n')).toHaveLength(49);
  expect(csvReport(hostile).split('\n')[1]).toMatch(/^"'=1\+1 .* ""é""",medium,1000000,io_uring,true,/);
});

test("CSV's released columns stay where they are", () => {
  const [names, values] = csvReport(large)
    .split('\n')
    .map((line) => line.split(','));
  const at = (index) => [names[index], values[index]];
  expect([10, 17, 25, 26, 70, 71].map(at)).toEqual([
    ['disk', 'fuse'],
    ['verdict', 'slower'],
    ['base.reads', '2745'],
    ['patch.reads', '173'],
    ['patch.latencyP99Ms', ''],
    ['reach', 'unknown'],
  ]);
});

test('a CSV row says which run it is from, and whether that was complete', () => {
  const [names, values] = csvReport({ ...large, status: 'interrupted' })
    .split('\n')
    .map((line) => line.split(','));
  expect(['runId', 'status'].map((name) => values[names.indexOf(name)])).toEqual(['made-up', 'interrupted']);
});

test.each([
  [0.87, 1.09, '0.87x 1.09x'],
  [1.2471, 1.2519, '1.247x 1.252x'],
  [1.00004, 1.00012, '1.00004x 1.00012x'],
  [0.99996, 1.02, '0.99996x 1.0200x'],
])('the bounds %d and %d look neither alike nor like 1', (low, high, text) => {
  expect(formatBounds(low, high).join(' ')).toBe(text);
});

test('a heading names the chosen side, or says that no patch was measured', () => {
  const sides = ['a', 'b'].map((name) => makeSide(name, { tree: name.repeat(40).replaceAll('a', 'c') }));
  expect(subjectOf(makeRun({ sides, pairs }).plan, 'a')).toBe('a: The a');
  const again = { ...makeSide('base'), name: 'again' };
  expect(subjectOf(makeRun({ sides: [again], pairs }).plan)).toMatch(/^No patch was measured/);
});

test("HTML holds the run's data whole, and no text can end its element", () => {
  const html = pageHtml({ script: '', style: '' }, hostile);
  expect(JSON.parse(/id="result">(.*?)<\/script>/s.exec(html)[1]).comparisons[0].workload).toBe(HOSTILE);
});

test('comparing two runs names only the conditions that differ', () => {
  const other = analyse(makeRun({ cases: [makeCase({ writeDelayMs: 5 })], pairs }));
  const text = compareRuns(analyse(makeRun({ pairs })), other);
  expect(text).toContain('| writeDelayMs | 0 | 5 |');
  expect(text).not.toContain('ioMethod');
  expect(text).toMatch(/\| job .* \| 2\.00x faster .* \| 2\.00x faster/);
});

test('comparing two runs names their disk profiles', () => {
  const [a, b] = PRESETS.map((diskProfile) =>
    analyse(makeRun({ cases: [makeCase({ diskProfile })], pairs })),
  );
  expect(compareRuns(a, b)).toContain('| diskProfile | nvme | sata |');
});
