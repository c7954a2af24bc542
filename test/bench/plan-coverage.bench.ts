/** How much of the planner the generated queries run. */
import { execaSync } from 'execa';
import { test } from 'vitest';
import { countLines } from '../../src/measure/reach';
import { schemaWorkload } from '../../src/query-plans/schema/setup';
import { openTrials } from '../../src/search/trials';
import { parseWorkload } from '../../src/workload/parse';
import { explaining, generatedOn } from '../support/generated';
import { POSTGRES } from '../support/places';
import { onBase } from '../support/survey';
import { figure } from './figures';

test('lines of the planner', () =>
  onBase(async ({ builder, signal }, base) => {
    const wanted = ['src/backend/optimizer/*.c', 'src/backend/utils/adt/selfuncs.c'];
    const files = execaSync('git', ['ls-files', ...wanted], { cwd: POSTGRES }).stdout.split('\n');
    await using trials = await openTrials(builder, signal);
    const queries = (await generatedOn(trials, base, 1100)).filter(({ error }) => !error).slice(0, 1000);
    const statements = queries.flatMap(explaining).join(';\n');
    const text = schemaWorkload().text.replace(/(?<=-- @measure\n)[^]*/, () => `${statements};\n`);
    const spec = await trials.specFor(parseWorkload({ name: 'generated', text }), base, { loadedBy: base });
    const { counts } = await countLines(trials.rig, builder, { ...spec, warmUp: undefined }, files);
    const lines = files.flatMap((file) => Object.values(counts[file]?.lines ?? {}));
    const percent = (100 * lines.filter(Boolean).length) / lines.length;
    figure(`run by ${queries.length} queries`, percent, `percent of ${lines.length} lines`, { least: 70 });
  }));
