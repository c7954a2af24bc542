import { readFileSync } from 'node:fs';
import { groupBy } from '../../src/model/collections';
import { hashOf } from '../../src/system/files';
import { git } from '../support/git';
import { POSTGRES } from '../support/places';
import { surveyOfBase } from '../support/survey';

const SEED = process.env.PATCHBENCH_SEED ?? '1';
const startOf = (name) => new RegExp(`^${name}\\([^{;]*\\{`, 'm');

/** Of those in src/backend and contrib that the tests call, in an order that the seed decides. */
export async function drawFunctions(howMany) {
  const called = new Set((await surveyOfBase()).scripts.flatMap(({ calls }) => Object.keys(calls)));
  const defined = git(POSTGRES, 'grep', '-oE', '^\\w+\\(', '--', 'src/backend/*.c', 'contrib/*.c')
    .split('\n')
    .map((line) => line.slice(0, -1).split(':'));
  const files = groupBy(defined, ([, name]) => name);
  return [...files]
    .filter(([name, places]) => called.has(name) && places.length === 1)
    .map(([name, [[file]]]) => ({ file, name, order: hashOf(SEED, name) }))
    .sort((a, b) => a.order.localeCompare(b.order))
    .filter(({ file, name }) => startOf(name).test(readFileSync(`${POSTGRES}/${file}`, 'utf8')))
    .slice(0, howMany);
}

/** An edit that puts C statements at its start. */
export const inDrawn = ({ file, name }, code) => [file, startOf(name), `$&\n\t${code}`];
