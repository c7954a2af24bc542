/**
 * Links the sides' functions in a shuffled order, padded so that each starts at the same address on every side.
 * A linker's own shuffle would give each side another order, which adds several percent of noise to each pair.
 */
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { shuffle } from 'es-toolkit';
import { groupBy, unique } from '../model/collections';
import { writeWithin } from '../system/guarded-files';
import { OBJECT, type Linkable, type Section } from './objects';
import { runTool, USE_LLD, type Toolchain } from './toolchain';

/** For one side: the symbols in their order, and assembly that defines the padding among them. */
export interface Layout {
  order: string[];
  padding: string;
}

// So that the code's start does not move with the size of the tables before it.
const CODE_ALIGNMENT = 2 ** 16;

/** Gives a function that draws a new layout for each side. */
export function layoutsOf(sides: Section[][]): () => Layout[] {
  const byName = sides.map((sections) => groupBy(sections, ([name]) => name));
  const slots = unique(sides.flat().map(([name]) => name)).map((name) => {
    const parts = byName.map((sections) => sections.get(name) ?? []);
    const sizes = parts.map((own) =>
      own.reduce((end, [, bytes, alignment]) => Math.ceil(end / alignment) * alignment + bytes, 0),
    );
    const isSame = parts.every((own) => own.join() === parts[0]?.join());
    return { name, sizes, isSame, alignment: Math.max(...parts.flat().map(([, , alignment]) => alignment)) };
  });
  // The compiler keeps its rarely run code out of the way, and so do we.
  const groups = [false, true].map((isCold) => slots.filter(({ name }) => name.includes('.cold') === isCold));

  return () => {
    const drawn = groups.flatMap((group) => shuffle(group));
    const dataPadding = ['.data', '.bss', '.section .rodata'].map(
      (section) => `${section}\n.skip ${32 * (1 + Math.floor(Math.random() * 128))}`,
    );
    return sides.map((_, side) => {
      const [order, padding]: [string[], string[]] = [
        [],
        ['.section .note.GNU-stack,"",%progbits', ...dataPadding],
      ];
      const pad = (alignment: number, bytes: number): void => {
        const name = `patchbench_padding_${padding.length}`;
        padding.push(`.section .text.${name},"ax",%progbits\n.balign ${alignment}\n${name}: .fill ${bytes}`);
        order.push(name);
      };
      pad(CODE_ALIGNMENT, 0);
      for (const { name, sizes, isSame, alignment } of drawn) {
        if (!isSame) pad(alignment, 0);
        order.push(name);
        if (!isSame) pad(1, Math.max(...sizes) - (sizes[side] ?? 0));
      }
      return { order, padding: `${padding.join('\n')}\n` };
    });
  };
}

/** `libraries` is the folder of the build's own. */
export async function link(
  toolchain: Toolchain,
  linkable: Linkable,
  { order, padding }: Layout,
  libraries: string,
  target: string,
): Promise<void> {
  const name = path.basename(target);
  const [cwd, objects] = [path.dirname(target), await realpath(linkable.folder)];
  writeWithin(cwd, `${target}.order`, order.join('\n'));
  writeWithin(cwd, `${target}.s`, padding);
  const flags = linkable.value.flags.map((flag) => (/^[-/]/.test(flag) ? flag : path.join(libraries, flag)));
  const ordering = `-Wl,--symbol-ordering-file=${name}.order,--no-warn-symbol-ordering`;
  const inputs = [`${name}.s`, path.join(objects, OBJECT)];
  const argv = [
    ...toolchain.cc.split(/\s+/),
    USE_LLD,
    ordering,
    '-Wl,-z,separate-loadable-segments,--threads=1,-O0,--build-id=none',
    '-o',
    name,
    ...inputs,
    ...flags,
  ];
  await runTool(toolchain, { argv, cwd }, { reads: [objects, libraries], writes: [cwd] });
}
