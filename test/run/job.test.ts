/** What a job's phases decide, on a testbed whose searches and samples are made up. */
import { expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { openRepository } from '../../src/git/repository';
import { RunError } from '../../src/model/errors';
import { unfinishedCases } from '../../src/model/facts';
import { mendedRequest, repeatRequest } from '../../src/plan/follow-up';
import { planRun } from '../../src/plan/plan';
import { conductPhases } from '../../src/run/job';
import { FORMATS } from '../../src/store/formats';
import { openJournal, readRun } from '../../src/store/journal';
import { newRun, storeRun } from '../../src/store/store';
import { findHome } from '../../src/system/paths';
import { parseWorkload } from '../../src/workload/parse';
import { temporaryFolders, writeFiles } from '../support/folders';
import { initRepository } from '../support/git';
import { makeComparison } from '../support/plans';
import { makeFind, makeProgress } from '../support/runs';

const makeFolder = temporaryFolders();
const source = (value, file = 'own.c') => ({
  [`src/backend/${file}`]: `int\nown(void)\n{\n\treturn ${value};\n}\n`,
});
const TEXT = '-- @kind cpu\n-- @measure\nSELECT 1;\n';
const suggestion = (workload, isChosen) => ({ workload, isChosen, source: 'catalogue', text: TEXT });
const FOUND = { suggestions: [suggestion('best', true), suggestion('next', false)], faults: [], notes: [] };

async function submit(request = {}, file = undefined) {
  const [repo, home] = [initRepository(makeFolder(), source(1, file)), findHome(makeFolder())];
  writeFiles(repo, source(2, file));
  const run = newRun((await planRun({ repo, conditions: {}, ...request })).plan);
  await storeRun(home, run);
  const asked = [];

  /** Once more from what is stored. The patch loses only on what the explorer finds. */
  async function conduct({
    found = FOUND,
    finds = [],
    ofPlans = [],
    loads = [],
    shortened,
    failsOn,
    stopsAt = Infinity,
  } = {}) {
    await using journal = await openJournal(home, run.id, () => undefined);
    await using opened = await openRepository(repo);
    const controller = new AbortController();
    const { signal } = controller;
    function ask(what, { sides }) {
      if (asked.length === stopsAt) controller.abort(new Error('interrupted'));
      signal.throwIfAborted();
      expect(sides).toEqual(run.plan.sides);
      asked.push(what);
    }
    async function measure(own) {
      const cases = unfinishedCases(own.run);
      ask(cases.map(({ workload }) => workload).join(), own.run.plan);
      for (const { id: caseId, workload } of cases) {
        if (workload === failsOn) {
          await own.save({ type: 'failure', caseId, side: 'base', kind: 'error', message: 'It is broken.' });
          continue;
        }
        for (const [index, side] of ['base', 'patch', 'base', 'patch'].entries()) {
          const elapsedMs = side === 'patch' && workload.startsWith('found') ? 20 : 10;
          await own.save({
            type: 'sample',
            caseId,
            side,
            pair: index >> 1,
            startedAt: '',
            repeats: 1,
            elapsedMs,
          });
        }
        await own.save({ type: 'case-done', caseId, seconds: 1 });
      }
    }
    const search = async (plan) => (ask('search', plan), found);
    async function explore(own, seconds) {
      if (finds instanceof Error) throw finds;
      for (const find of finds) await own.save(find);
      ask(`explore for ${seconds} s`, own.run.plan);
      await own.save(makeProgress({ seconds: seconds / 2 }));
    }
    async function comparePlans(own, seconds) {
      ask(`plans for ${seconds} s`, own.run.plan);
      for (const fact of [makeComparison([]), ...ofPlans]) await own.save(fact);
    }
    const chooseLoads = async () => (loads instanceof Error ? Promise.reject(loads) : loads);
    async function shorten({ plan }) {
      ask('shorten', plan);
      if (shortened instanceof Error) throw shortened;
      return shortened;
    }
    const phases = { search, shorten, chooseLoads, comparePlans, explore, measure };
    await conductPhases(journal, { home, repo: opened, signal, emit() {}, ...phases });
  }
  return { repo, asked, conduct, stored: () => readRun(home, run.id) };
}

test('a job searches, explores, then measures what it chose, on the trees of its start whatever is edited since', async () => {
  const { repo, asked, conduct, stored } = await submit();
  writeFiles(repo, source(3));
  await conduct();
  const { plan } = await stored();
  expect(asked).toEqual(['search', 'explore for 300 s', 'best']);
  expect(plan.sides[1].diff).toContain('+\treturn 2;');
  expect([plan.search, plan.conditions.timeLimitSeconds]).toEqual([undefined, 50]);
});

test.each([0, 1, 2])(
  'a job that is interrupted at its step %i goes on from there, with what it had found',
  async (stopsAt) => {
    const { asked, conduct, stored } = await submit({ hunt: true });
    const finds = [makeFind('found_loss_1')];
    await expect(conduct({ finds, stopsAt })).rejects.toThrow('interrupted');
    await conduct({ finds: stopsAt === 0 ? finds : [] });
    expect(asked).toEqual(['search', 'explore for 1680 s', 'found_loss_1,best']);
    expect((await stored()).samples).toHaveLength(8);
  },
);

const MINE = [{ name: 'mine', text: TEXT }];
test.each([
  ['a named workload', { workloads: MINE }, ['mine'], undefined],
  ['--no-explore', { conditions: { explore: false } }, ['search', 'best'], 50],
  ['a time limit', { conditions: { timeLimitSeconds: 60 } }, ['search', 'explore for 30 s', 'best'], 45],
  ["the user's pick", { workloads: MINE, isPicked: true }, ['search', 'explore for 300 s', 'mine'], 50],
  [
    'a hunt',
    { workloads: MINE, hunt: true, conditions: { timeLimitSeconds: 600 } },
    ['explore for 480 s', 'mine'],
    240,
  ],
])('what a job with %s does, and the time that its samples get', async (_, request, steps, seconds) => {
  const { asked, conduct, stored } = await submit(request);
  await conduct();
  expect([asked, (await stored()).plan.conditions.timeLimitSeconds]).toEqual([steps, seconds]);
});

test('an explorer that cannot run leaves the rest of the job to be done, and the report says why', async () => {
  const { asked, conduct, stored } = await submit();
  await conduct({ finds: new RunError('it does not build') });
  expect(asked).toEqual(['search', 'best']);
  expect(FORMATS.text.render(analyse(await stored()))).toContain('Not explored: it does not build');
});

test('what the explorer finds is measured where the search found nothing', async () => {
  const { asked, conduct } = await submit();
  await conduct({
    found: { ...FOUND, suggestions: [] },
    finds: [makeFind('found_reach_1', { kind: 'reach' })],
  });
  expect(asked.at(-1)).toBe('found_reach_1');
});

test('a found script that the base fails at leaves a doubt and a note, and fails nothing', async () => {
  const { conduct, stored } = await submit();
  await conduct({ finds: [makeFind('found_loss_1')], failsOn: 'found_loss_1' });
  const run = await stored();
  const { failures, notes, doubts } = analyse({ ...run, status: 'complete' });
  expect([failures, unfinishedCases(run)]).toEqual([[], []]);
  expect(notes).toContain('found_loss_1 was not measured. It is broken.');
  expect(doubts[0].reason).toContain('could not be sampled');
});

test('a crash in the search is the outcome, and ends the hunt', async () => {
  const { asked, conduct, stored } = await submit({ hunt: true });
  await conduct({
    found: { ...FOUND, faults: [{ workload: 'next', side: 'patch', message: '', kind: 'crash' }] },
  });
  expect(asked).toEqual(['search', 'next,best']);
  expect(analyse(await stored())).toMatchObject({ outcome: 'crashes', failures: [{ workload: 'next' }] });
});

const [SHORT, LONG] = [25, 26].map((lines) => 'SELECT 1;\n'.repeat(lines));
const crashingOn = (reproducer) => ({
  ...FOUND,
  faults: [{ workload: 'next', side: 'patch', message: '', kind: 'crash', reproducer }],
});

test.each([
  ['is replaced by a shorter one', {}, LONG, SHORT, true, SHORT],
  ['stays if there is no other', {}, LONG, undefined, true, LONG],
  ['stays if the other is longer', {}, LONG, LONG + LONG, true, LONG],
  ['stays if shortening fails', {}, LONG, new RunError('no counting build'), true, LONG],
  ['stays with --no-explore', { explore: false }, LONG, SHORT, false, LONG],
  ['stays if it is short', {}, SHORT, 'SELECT', false, SHORT],
])('the script of a crash in the search %s', async (_, conditions, first, shortened, isTried, reproducer) => {
  const { asked, conduct, stored } = await submit({ conditions });
  await conduct({ found: crashingOn(first), shortened });
  expect(asked.includes('shorten')).toBe(isTried);
  expect(analyse(await stored())).toMatchObject({ outcome: 'crashes', failures: [{ reproducer }] });
});

test('a crash is not lost to an interruption while its script is shortened', async () => {
  const { conduct, stored } = await submit();
  await expect(conduct({ found: crashingOn(LONG), stopsAt: 1 })).rejects.toThrow('interrupted');
  expect(analyse(await stored())).toMatchObject({ outcome: 'crashes', failures: [{ reproducer: LONG }] });
});

test('a job that has chosen nothing is no all-clear, can be shown, and searches when it is repeated', async () => {
  const { repo, conduct, stored } = await submit({ focus: 'own', conditions: { explore: false } });
  await expect(conduct({ found: { ...FOUND, suggestions: [] } })).rejects.toThrow('found that runs own.');
  const result = analyse(await stored());
  for (const format of ['text', 'details', 'markdown']) {
    expect(FORMATS[format].render(result)).toMatch(/Outcome: unknown/);
  }
  expect(() => FORMATS.recipe.render(result)).toThrow('has not chosen its workloads');
  for (const again of [repeatRequest, mendedRequest]) {
    expect((await planRun(again(result.plan, repo))).plan.search).toEqual({ focus: 'own' });
  }
});

const PLANNER = 'optimizer/own.c';
const LOSS = makeFind('found_loss_1');
test.each([
  ['a review', {}, [LOSS], ['search', 'plans for 135 s', 'explore for 300 s', 'found_loss_1,best']],
  [
    'a review that meets other rows',
    {},
    [{ ...LOSS, kind: 'rows' }],
    ['search', 'plans for 135 s', 'found_loss_1,best'],
  ],
  ['--no-explore', { conditions: { explore: false } }, [], ['search', 'best']],
  ['plans alone', { plans: true }, [LOSS], ['plans for 150 s', 'found_loss_1']],
  ['plans that are all the same', { plans: true }, [], ['plans for 150 s']],
  [
    "plans of the user's queries",
    { plans: true, workloads: [...MINE, { name: 'other', text: TEXT }] },
    [makeComparison([], { cases: ['c2'] })],
    ['plans for Infinity s', 'other'],
  ],
])('for a patch to the planner, what %s does', async (_, request, ofPlans, steps) => {
  const { asked, conduct, stored, repo } = await submit(request, PLANNER);
  await conduct({ ofPlans });
  await conduct();
  expect(asked).toEqual(steps);
  const again = (await planRun(repeatRequest((await stored()).plan, repo))).plan;
  expect(again.queryPlans?.isAlone).toBe(request.plans);
  if (request.plans) expect(again.conditions.timeLimitSeconds).toBeUndefined();
});

const LOAD = parseWorkload({
  name: 'churn',
  text: '-- @kind cpu\n-- @duration 5s\n-- @pgbench\nSELECT 1;\n',
});

test('a load that the patch calls for is measured after the finds, in time that the explorer gives up', async () => {
  const { asked, conduct, stored } = await submit({}, 'access/own.c');
  await conduct({ loads: [LOAD], finds: [LOSS] });
  expect(asked).toEqual(['search', 'explore for 180 s', 'found_loss_1,churn,best']);
  expect((await stored()).plan.conditions.timeLimitSeconds).toBe(25 + 98 + 25);
});

test.each([
  ['nothing else runs the patch', {}, { found: { ...FOUND, suggestions: [] } }, 'churn'],
  ['exploring has used half of four minutes', { conditions: { timeLimitSeconds: 240 } }, {}, 'churn,best'],
  ['the time limit is short', { conditions: { timeLimitSeconds: 239 } }, {}, 'best'],
  ['other rows were found', {}, { finds: [{ ...LOSS, kind: 'rows' }] }, 'found_loss_1,best'],
])('whether a load is measured where %s', async (_, request, met, measured) => {
  const { asked, conduct } = await submit(request);
  await conduct({ loads: [LOAD], ...met });
  expect(asked.at(-1)).toBe(measured);
});

test('with a duration and no workload, only loads are measured', async () => {
  const { asked, conduct, stored } = await submit({ conditions: { durationsSeconds: [3600] } });
  await conduct({ loads: [LOAD] });
  expect(asked).toEqual(['churn']);
  const { cases, conditions } = (await stored()).plan;
  expect(cases).toMatchObject([{ durationSeconds: 3600, clients: 1 }]);
  // Four pairs of an hour a side.
  expect(conditions.timeLimitSeconds / 3600).toBeCloseTo(9.9, 1);
});

test('a review goes on without loads that could not be tried, and is then no all-clear', async () => {
  const { asked, conduct, stored } = await submit();
  await conduct({ loads: new RunError('lwlock.c does not build') });
  expect(asked.at(-1)).toBe('best');
  expect(analyse(await stored()).doubts.map(({ reason }) => reason)).toContain(
    'no sustained load could be tried: lwlock.c does not build',
  );
});
