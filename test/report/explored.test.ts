import { expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { findsOf } from '../../src/analysis/explored';
import { explanationOf } from '../../src/report/explored';
import { FORMATS } from '../../src/store/formats';
import { makeCase, makeFind, makeProgress, makeRun, pairsAround } from '../support/runs';

function resultWith(elapsedMs, facts = [makeProgress(), makeFind('found_loss_1')]) {
  const pairs = () => pairsAround({ elapsedMs: 10 }, { elapsedMs });
  return analyse(makeRun({ cases: [makeCase({ workload: 'found_loss_1', cache: 'warm' })], pairs, facts }));
}

test('the mail begins with a confirmed loss, its cause, its growth and its script, which is printed once', () => {
  const result = resultWith(60);
  const [outcome, explanation, script, ...rest] = FORMATS.text.render(result).split('\n\n');
  expect(outcome).toMatch(/^Outcome: slower\. The patch loses on found_loss_1/);
  expect(explanation.replace(/\s+/g, ' ')).toBe(
    'found_loss_1: Work grew most in hash_search(), by way of scan.c:10 in scan(). The cost is linear in partitions on the base, quadratic with the patch.',
  );
  expect(`${script}\n`).toBe(makeFind('found_loss_1').reproducer);
  expect(rest.join(' ').replace(/\s+/g, ' ')).toContain(
    'Explored: 4000 inputs in 2 min; 5 of 6 changed branches taken; 2 leads, 1 confirmed',
  );
  expect(rest.join()).not.toContain('found_loss_1.sql');
  expect(FORMATS.sql.render(result)).toBe(`${script}\n`);
  for (const format of ['details', 'markdown']) {
    expect(FORMATS[format].render(result)).toContain("SELECT 'found_loss_1';");
  }
  expect(JSON.parse(FORMATS.json.render(result))).toMatchObject({
    explored: { candidates: 4000, leads: 2, confirmed: 1, branchesTaken: 5, branchesChanged: 6 },
    comparisons: [{ reproducer: `${script}\n`, growth: { variable: 'partitions', base: 1, patch: 1.9 } }],
  });
});

test('only the samples give a verdict, whatever the counts and psql showed', () => {
  const result = resultWith(10);
  expect([result.explored.confirmed, result.outcome]).toEqual([0, 'unknown']);
  expect(FORMATS.text.render(result)).not.toContain('with the patch.');
});

test.each([
  [
    'a large lead that nothing confirmed',
    makeProgress({ best: [{ metric: 'wal', ratio: 3, function: '', sql: '' }] }),
    /counted at 3.00x the base's wal/,
  ],
  [
    'an explorer that could not run',
    { type: 'unexplored', reason: 'it does not build' },
    /no other inputs could be explored/,
  ],
  ['a crash that psql did not meet', makeProgress({ crashes: 1 }), /crashed on the explorer's build/],
  ['other rows in psql alone', makeFind('found_loss_1', { kind: 'rows' }), /other rows in psql/],
])('%s stands in the way of an all-clear', (_, fact, reason) => {
  expect(resultWith(10, [fact]).doubts).toContainEqual({
    side: 'patch',
    reason: expect.stringMatching(reason),
  });
});

test('of the finds with one cause the largest is measured, and a fault comes first', () => {
  const elsewhere = { cause: { ...makeFind('').cause, within: 'other' } };
  const facts = [
    makeFind('small', { ratio: 2 }),
    makeFind('gain', { kind: 'gain', ratio: 0.5 }),
    makeFind('large', { ratio: 9 }),
    makeFind('other', { ratio: 3, ...elsewhere }),
    makeFind('crash', { kind: 'fault', ratio: 1 }),
  ];
  expect(findsOf({ facts }).map(({ workload }) => workload)).toEqual(['crash', 'large', 'other', 'gain']);
});

test.each([
  ['loss', 'grew'],
  ['gain', 'fell'],
])(
  'the cause of a %s that was found is told as it was counted, whatever the samples say so far',
  (kind, word) => {
    const run = makeRun({
      cases: [makeCase({ workload: 'found_1' })],
      pairs: () => pairsAround({ elapsedMs: 10 }, { elapsedMs: 60 }, kind === 'loss' ? 1 : 8),
      facts: [makeFind('found_1', { kind })],
    });
    const result = analyse(run);
    expect(explanationOf(result, result.comparisons[0])).toContain(`Work ${word} most in hash_search()`);
  },
);

test('a long script gives way to any short one, and is kept where there is none', () => {
  const find = (workload, ratio, lines) => ({
    ...{ type: 'found', side: 'patch', kind: 'loss', workload, ratio },
    ...{ cause: { within: workload }, reproducer: 'SELECT;\n'.repeat(lines) },
  });
  const namesOf = (...facts) => findsOf({ facts }).map(({ workload }) => workload);
  expect(namesOf(find('long', 9, 26), find('short', 2, 25))).toEqual(['short']);
  expect(namesOf(find('long', 9, 26))).toEqual(['long']);
});
