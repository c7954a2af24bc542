/** What a job's phases decide, on a testbed whose searches and samples are made up. */
import { expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { openRepository } from '../../src/git/repository';
import { unfinishedCases } from '../../src/model/facts';
import { mendedRequest, repeatRequest } from '../../src/plan/follow-up';
import { planRun } from '../../src/plan/plan';
import { conductPhases } from '../../src/run/job';
import { FORMATS } from '../../src/store/formats';
import { openJournal, readRun } from '../../src/store/journal';
import { newRun, storeRun } from '../../src/store/store';
import { findHome } from '../../src/system/paths';
import { temporaryFolders, writeFiles } from '../support/folders';
import { initRepository } from '../support/git';

const makeFolder = temporaryFolders();
const source = (value) => ({ 'src/backend/own.c': `int\nown(void)\n{\n\treturn ${value};\n}\n` });
const TEXT = '-- @kind cpu\n\\set n 1\n-- @hunt n=2,3,4,5,6\n-- @measure\nSELECT :n;\n';
const suggestion = (workload, isChosen) => ({ workload, isChosen, source: 'catalogue', text: TEXT });
const FOUND = { suggestions: [suggestion('best', true), suggestion('next', false)], faults: [], notes: [] };

async function submit(request = {}) {
  const [repo, home] = [initRepository(makeFolder(), source(1)), findHome(makeFolder())];
  writeFiles(repo, source(2));
  const run = newRun((await planRun({ repo, conditions: {}, ...request })).plan);
  await storeRun(home, run);
  const asked = [];

  /** Once more from what is stored. The patch loses only where `n` is 5. */
  async function conduct({ found = FOUND, stopsAt = Infinity } = {}) {
    await using journal = await openJournal(home, run.id, () => undefined);
    await using opened = await openRepository(repo);
    function ask(what, { sides }) {
      if (asked.length === stopsAt) throw new Error('interrupted');
      expect(sides).toEqual(run.plan.sides);
      asked.push(what);
    }
    async function measure(own) {
      const cases = unfinishedCases(own.run);
      ask(cases.map(({ workload }) => workload).join(), own.run.plan);
      for (const { id: caseId, workload } of cases) {
        for (const [index, side] of ['base', 'patch', 'base', 'patch'].entries()) {
          const elapsedMs = side === 'patch' && workload.endsWith('n_5') ? 20 : 10;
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
    await conductPhases(journal, { home, repo: opened, emit() {}, build: async () => [], search, measure });
  }
  return { repo, asked, conduct, stored: () => readRun(home, run.id) };
}

test('a job searches, then measures what it chose, on the trees of its start whatever is edited since', async () => {
  const { repo, asked, conduct, stored } = await submit();
  writeFiles(repo, source(3));
  await conduct();
  const { plan } = await stored();
  expect(asked).toEqual(['search', 'best']);
  expect(plan.sides[1].diff).toContain('+\treturn 2;');
  expect([plan.search, plan.conditions.timeLimitSeconds]).toEqual([undefined, 50]);
});

test.each([0, 1, 2, 3, 4, 5])(
  'a hunt that is interrupted at its step %i goes on from there',
  async (stopsAt) => {
    const { asked, conduct, stored } = await submit({ hunt: true });
    await expect(conduct({ stopsAt })).rejects.toThrow('interrupted');
    await conduct();
    expect(asked).toEqual([
      'search',
      'best_n_2,next_n_2,best_n_3',
      'next_n_3,best_n_4,next_n_4',
      'best_n_5,next_n_5,best_n_6',
      'next_n_6',
      'best_n_5,next_n_5,best_n_2,best,next',
    ]);
    const { plan, samples } = await stored();
    expect([plan.hunt.tried.length, plan.conditions.timeLimitSeconds, samples.length]).toEqual([10, 150, 20]);
  },
);

test("the user's pick stands, a hunt adds to it, and its time is not a quick review's", async () => {
  const workloads = [{ name: 'next', text: TEXT.replace(/-- @hunt.*/, '') }];
  const [quick, hunting] = [
    await submit({ workloads, isPicked: true }),
    await submit({ workloads, isPicked: true, hunt: true }),
  ];
  for (const job of [quick, hunting]) await job.conduct();
  expect(quick.asked).toEqual(['search', 'next']);
  expect(hunting.asked.at(-1)).toMatch(/^best_n_5,.*,next,best$/);
  expect((await hunting.stored()).plan.conditions.timeLimitSeconds).toBe(150);
});

test('a crash in the search is the outcome, and ends the hunt', async () => {
  const { asked, conduct, stored } = await submit({ hunt: true });
  await conduct({
    found: { ...FOUND, faults: [{ workload: 'next', side: 'patch', message: '', kind: 'crash' }] },
  });
  expect(asked).toEqual(['search', 'next,best']);
  expect(analyse(await stored())).toMatchObject({ outcome: 'crashes', failures: [{ workload: 'next' }] });
});

test('a job that has chosen nothing is no all-clear, can be shown, and searches when it is repeated', async () => {
  const { repo, conduct, stored } = await submit({ focus: 'own' });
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
