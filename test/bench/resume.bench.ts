import { expect, test } from 'vitest';
import { patchbenchIn } from '../support/cli';
import { QUICK } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { figure } from './figures';

const cli = patchbenchIn(temporaryFolders()());

test('a hundred pairs of resumes at once', async () => {
  const first = await cli.json(['run', '--noise', '--workload', 'early_limit', ...QUICK, '--reps', '1']);
  const { id } = first;
  let [samples, lost, refused] = [first.samples, 0, 0];
  for (let round = 0; round < 100; round++) {
    const ends = await Promise.all([1, 2].map(() => cli.start(['resume', id, '--add-pairs', '1'])));
    const added = ends.filter(({ exitCode }) => exitCode === 0).length;
    const after = await cli.json(['show', id]);
    expect([after.status, added > 0]).toEqual(['complete', true]);
    expect(after.samples.slice(0, samples.length)).toEqual(samples);
    lost += samples.length + 2 * added - after.samples.length;
    refused += 2 - added;
    ({ samples } = after);
  }
  figure('resumes refused', refused, 'of 200');
  figure('samples lost', lost, `of ${samples.length}`, { most: 0 });
});
