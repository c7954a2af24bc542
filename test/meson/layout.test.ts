import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { layoutsOf, link } from '../../src/meson/layout';
import { sectionsIn } from '../../src/meson/objects';
import { haveSameBinaries } from '../../src/prepare/layouts';
import { temporaryFolders } from '../support/folders';

const makeFolder = temporaryFolders();
const NAMES = Array.from({ length: 20 }, (_, index) => `f${index}`);

function compile(extra, bodyOfFirst) {
  const functions = NAMES.map(
    (name, index) => `int ${name}(int n) { ${index ? '' : bodyOfFirst} return n + ${index}; }`,
  );
  const variables = NAMES.map(
    (name) =>
      `int zero_${name}, set_${name} = 1; const int fixed_${name} = 2; int *const pointer_${name} = &zero_${name};`,
  );
  const folder = makeFolder({
    'all.c': `${extra}\n${[...variables, ...functions].join('\n')}\nint main(int n) { return f7(n); }`,
  });
  execaSync('cc', ['-O2', '-fno-inline', '-fPIE', '-ffunction-sections', '-fdata-sections', '-c', 'all.c'], {
    cwd: folder,
  });
  return {
    folder,
    value: {
      flags: [],
      sections: sectionsIn(execaSync('objdump', ['-htw', 'all.o'], { cwd: folder }).stdout),
    },
  };
}

test('functions and variables move from layout to layout, and start at the same address on sides that differ', async () => {
  const sides = [
    compile('int gone(int n) { return n * 3; } char grows[3], moves[70];', ''),
    compile(
      `const char text[999] = "x"; int added(int n) { return text[n]; }
       char grows[300], moves[70] = "x", counter; const char *const table[9] = { text };`,
      'for (volatile int i = 0; i < n; i++) n ^= i * 7;',
    ),
  ];
  const draw = layoutsOf(sides.map(({ value }) => value.sections));
  async function addresses(side, layout) {
    const program = `${side.folder}/program`;
    await link({ cc: 'cc' }, side, layout, side.folder, program);
    expect(execaSync(program, { reject: false }).exitCode).toBe(8);
    return execaSync('nm', [program]).stdout.match(/^\w+ \w (\w+_)?f\d+$/gm);
  }
  const [first, second] = [draw(), draw()];
  const ofBase = await addresses(sides[0], first[0]);
  expect(ofBase).toHaveLength(100);
  expect(await addresses(sides[1], first[1])).toEqual(ofBase);
  const next = await addresses(sides[0], second[0]);
  for (const prefix of [' f', ' zero_', ' set_', ' fixed_', ' pointer_']) {
    const orderIn = (lines) =>
      lines
        .filter((line) => line.includes(prefix))
        .sort()
        .map((line) => line.split(' ')[2]);
    expect(orderIn(next)).not.toEqual(orderIn(ofBase));
  }
});

test('two builds with the same code are linked anew like any others, and only one build needs no layouts', () => {
  const on = (folder) => ({ side: { build: { folder, value: { binariesHash: 'code:same' } } } });
  const areSame = (folder) => haveSameBinaries({ base: on('base'), others: [on('base'), on(folder)] });
  expect([areSame('base'), areSame('patch')]).toEqual([true, false]);
});
