import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { FORMATS } from '../../src/store/formats';
import { clippedElements, launchBrowser, reportCutCanvasText, screenshotPath } from '../support/browser';
import { temporaryFolders } from '../support/folders';
import { makeChange, makeComparison } from '../support/plans';
import { makeCase, makeCrashedRun, makeRun, makeSide, pairsAround } from '../support/runs';

const makeFolder = temporaryFolders();
const MARKUP = '</script><img src=x onerror=alert(1)>';
let browser;

beforeAll(async () => void (browser = await launchBrowser()));
afterAll(() => browser?.close());

/** Its errors, and its requests for anything but itself, are added to `troubles`. */
async function openReport(run, width, troubles = []) {
  const folder = makeFolder({ 'report.html': await FORMATS.html.render(analyse(run)) });
  const page = await browser.newPage({ viewport: { width, height: 900 } });
  onTestFinished(() => page.close());
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('console', (message) => message.type() === 'error' && troubles.push(message.text()));
  page.on('request', (request) => request.url().endsWith('report.html') || troubles.push(request.url()));
  await page.addInitScript(reportCutCanvasText);
  await page.goto(`file://${folder}/report.html`);
  return page;
}

test('the HTML report is the whole page in one file, with every chart and a table behind each', async () => {
  const cases = [0, 0.5, 2].map((readDelayMs, index) =>
    makeCase({ id: `c${index}`, workload: MARKUP, readDelayMs }),
  );
  const sides = ['0001', '0002', '0003'].map((name) => makeSide(name, { subject: MARKUP }));
  const metrics = (elapsedMs) => ({
    elapsedMs,
    reads: 100,
    readBytes: 1e7,
    ioTimeMs: elapsedMs / 2,
    backendCpuMs: elapsedMs / 3,
    backendReadMs: elapsedMs / 2,
  });
  const profile = (side, stacks) => ({
    type: 'profile',
    caseId: 'c0',
    side,
    stacks: { 'main;PostgresMain;ExecutorRun;scan': 40, ...stacks },
  });
  const run = makeRun({
    cases,
    sides,
    pairs: ({ readDelayMs }, { name }) =>
      pairsAround(metrics(1000), metrics(1100 / (1 + readDelayMs * Number(name)))),
    facts: [
      profile('base', { 'main;PostgresMain;pread': 30 }),
      profile('0001', { [`main;PostgresMain;${MARKUP}`]: 50, 'main;PostgresMain;pread': 10 }),
    ],
  });
  const troubles = [];
  const page = await openReport(run, 560, troubles);
  for (const summary of await page.locator('summary').all()) await summary.click();

  await page.locator('.flames svg').nth(2).waitFor();
  await page.screenshot({ path: screenshotPath('html-report'), fullPage: true });
  expect(await page.locator('h2').allInnerTexts()).toEqual(
    expect.arrayContaining([
      'All cases, worst first',
      'Metrics',
      'The interval, pair by pair',
      'Every sample',
      'I/O',
      'Where the time went',
      'Speed against read latency',
      'Each side against the base',
      'Profile',
    ]),
  );
  await expect.poll(() => page.locator('section:has(canvas):not(:has(table))').count()).toBe(0);
  expect([await page.locator('h1').innerText(), await page.locator('img').count()]).toEqual([
    `0001: ${MARKUP}`,
    0,
  ]);
  expect(await page.title()).toMatch(`${MARKUP}: `);
  const green = (rect) => Number(globalThis.getComputedStyle(rect).fill.match(/\d+/g)[1]);
  expect(await page.locator('.flames rect').last().evaluate(green)).toBeGreaterThan(150);
  expect(await page.evaluate(clippedElements)).toEqual([]);

  await page.setViewportSize({ width: 340, height: 900 });
  const widthOf = async (selector) => (await page.locator(selector).first().boundingBox())?.width;
  await expect.poll(() => widthOf('.flames svg')).toBeLessThan(340);
  await expect.poll(() => page.evaluate(clippedElements)).toEqual([]);
  expect(await widthOf('tbody th')).toBeGreaterThan(100);
  expect(troubles).toEqual([]);
});

test('two variables make a heat map whose cells choose a case, and differing plans are a diff', async () => {
  const cases = ['10', '100', '1000']
    .flatMap((groups) => ['2', '20', MARKUP].map((width) => ({ groups, width })))
    .map((variables, index) => makeCase({ id: `c${index}`, variables, cache: 'warm', readDelayMs: 0 }));
  const pairs = ({ id }) =>
    pairsAround(
      { elapsedMs: 100, planShape: 'Sort > Seq Scan' },
      { elapsedMs: 140 - 10 * id.slice(1), planShape: 'Index Scan' },
      8,
    );
  const page = await openReport(makeRun({ cases, pairs }), 760);
  await page.locator('.heat button').last().click();
  await page.screenshot({ path: screenshotPath('heat-map') });
  expect(await page.locator('.headline .case').innerText()).toBe(`job, groups=1000, width=${MARKUP}`);
  expect(await page.locator('.heat small').allInnerTexts()).toEqual([
    ...Array(4).fill('slower'),
    'no change',
    ...Array(4).fill('faster'),
  ]);
  expect(await page.locator('.plans del').allTextContents()).toEqual(['-Sort\n', '-Seq Scan\n']);
});

test('a side with other results has no figure drawn, and the latency curve goes one way', async () => {
  const cases = [0.1, 0.2, 2].map((readDelayMs, index) => makeCase({ id: `c${index}`, readDelayMs }));
  const pairs = (_, { name }) =>
    pairsAround({ elapsedMs: 100, resultDigest: 'right' }, { elapsedMs: 50, resultDigest: name }, 8);
  const run = makeRun({ cases, sides: ['right', 'wrong'].map((name) => makeSide(name)), pairs });
  run.facts[0].disk.readLatencyMs = 0.35;
  const page = await openReport(run, 1280);
  expect(await page.locator('section[aria-label=Metrics]').innerText()).toMatch(/^Metrics\s+Table of all/);
  expect(await page.locator('h2').allInnerTexts()).not.toContain('The interval, pair by pair');
  await page.locator('#row-c0-right').click();
  const sides = page.locator('section', { hasText: 'Each side against the base' });
  expect(
    await Promise.all(['better', 'invalid'].map((verdict) => sides.locator(`.${verdict} .dot`).count())),
  ).toEqual([1, 0]);
  const curve = page.locator('section', { hasText: 'against read latency' });
  await curve.locator('summary').click();
  const latencies = async () => (await curve.locator('tbody th').allInnerTexts()).map(parseFloat);
  await expect.poll(latencies).toEqual([0.3, 0.35, 2.1]);
});

test('a crash leads, and nothing says that its code was not reached', async () => {
  const page = await openReport(makeCrashedRun(), 340);
  await page.screenshot({ path: screenshotPath('crash-340') });
  const text = await page.locator('main').innerText();
  expect(text).toMatch(/Outcome: crashes[^]*job, n=100\s+terminated by signal 11[^]*SELECT scan\(:n\)/);
  expect(text).not.toMatch(/nothing ran|never ran|Next:/);
  await page.locator('#row-c1-patch').click();
  expect(await page.locator('.headline .case').innerText()).toBe('job, n=10');
});

test('a leading metric is drawn, labelled and tabled as one figure, and an invalid case has its rows and is struck through', async () => {
  const cases = ['1', '2']
    .flatMap((a) => ['1', '2'].map((b) => ({ a, b })))
    .map((variables, index) => makeCase({ id: `c${index}`, variables }));
  const pairs = ({ id }) =>
    pairsAround(
      { elapsedMs: 100, walBytes: 1e6, resultDigest: 'right' },
      { elapsedMs: 100, walBytes: 11e6, resultDigest: id === 'c0' ? 'wrong' : 'right' },
      8,
    );
  const facts = [{ type: 'differing-rows', caseId: 'c0', side: 'patch', diff: ['-1|one', `+1|${MARKUP}`] }];
  const page = await openReport(makeRun({ cases, pairs, facts, conditions: { metric: 'wal' } }), 900);
  expect(await page.locator('.findings :is(del, ins)').allTextContents()).toEqual([
    '-1|one\n',
    `+1|${MARKUP}\n`,
  ]);
  await page.locator('#overview-table').click();
  const all = page.getByRole('region', { name: 'All cases' });
  await expect.poll(() => all.locator('tr').allInnerTexts()).toHaveLength(5);
  const [, invalid, row] = await all.locator('tr').allInnerTexts();
  expect([invalid, row]).toEqual([
    expect.stringMatching(/\t-\tinvalid\t-/),
    expect.stringMatching(/\twal 11\.0x\tworse\t/),
  ]);
  const middleOf = async (locator) => (({ x, width }) => x + width / 2)(await locator.boundingBox());
  const dot = await middleOf(page.locator('#row-c1-patch .dot'));
  expect(await all.locator('.axis').innerText()).toMatch(/^← worse, better →\s+10x/);
  expect(Math.abs(dot - (await middleOf(all.locator('.tick').first())))).toBeLessThan(20);
  const decoration = (element) => globalThis.getComputedStyle(element).textDecorationLine;
  expect(await page.locator('#cell-c0 .gain').evaluate(decoration)).toBe('line-through');
  await page.screenshot({ path: screenshotPath('leading-metric'), fullPage: true });
});

test('long side names are whole at 340 px', async () => {
  const names = ['first', 'second'].map((end) => `${'with_a_larger_hash_table_'.repeat(2)}${end}`);
  const sample = { elapsedMs: 100, reads: 35_519_475, ioTimeMs: 50, backendCpuMs: 30, backendReadMs: 50 };
  const pairs = () => pairsAround(sample, sample, 8);
  const troubles = [];
  const page = await openReport(
    makeRun({ sides: names.map((name) => makeSide(name)), pairs }),
    340,
    troubles,
  );
  for (const summary of await page.locator('summary').all()) await summary.click();
  await page.screenshot({ path: screenshotPath('long-names'), fullPage: true });
  for (const name of names) expect(await page.locator(`#row-c1-${name}`).innerText()).toContain(name);
  expect([...troubles, ...(await page.evaluate(clippedElements))]).toEqual([]);
});

test.each([340, 900])(
  'at %i px, a click on a point of the changed plans shows both of its plans',
  async (width) => {
    // The first is in the middle of both axes, and has no neighbour.
    const at = (number, base, patch, more) => {
      const change = makeChange(number, 1, more);
      return { ...change, base: { ...change.base, work: base }, patch: { ...change.patch, work: patch } };
    };
    const changes = [
      at(1, 1e6, 1e6, { sql: MARKUP }),
      at(2, 1e4, 1e8, { timed: 900 }),
      at(3, 1e8, 1e4, { timed: 0.01 }),
    ];
    const troubles = [];
    const page = await openReport(
      makeRun({ cases: [], pairs: () => [], facts: [makeComparison(changes)] }),
      width,
      troubles,
    );
    const detail = page.locator('#changed-plan');
    expect(await detail.innerText()).toMatch(/^query 2: hash join became nested loop, 900x/);

    const canvas = page.getByRole('region', { name: 'Changed plans' }).locator('canvas');
    await canvas.scrollIntoViewIfNeeded();
    const box = await canvas.boundingBox();
    // The axes' titles and the legend shift the middle up and to the right.
    for (let step = 0; step < 100 && !(await detail.innerText()).startsWith('query 1'); step++) {
      await page.mouse.click(
        box.x + box.width / 2 + 6 * (step % 10),
        box.y + box.height / 2 - 6 * Math.floor(step / 10),
      );
    }
    expect(await detail.locator('.script').innerText()).toBe(MARKUP);
    expect(await detail.locator('tbody :is(th, td)').allInnerTexts()).toEqual([
      ...['base: Hash Join', '80', '400', '800'],
      ...['patch: Nested Loop', '69', '10', '800'],
    ]);
    await page.screenshot({ path: screenshotPath(`changed-plans-${width}`), fullPage: true });
    expect([troubles, await page.evaluate(clippedElements)]).toEqual([[], []]);
  },
);

test('versions are set against each other beside the outcome', async () => {
  const run = makeRun({
    sides: ['v1', 'v2'].map((name) => makeSide(name)),
    pairs: (_, { name }) => pairsAround({ elapsedMs: 120 }, { elapsedMs: name === 'v1' ? 110 : 100 }),
  });
  const page = await openReport(run, 900);
  expect(await page.locator('.outcome').textContent()).toContain('"v2" is 1.10x faster than "v1"');
});
