/**
 * Links the sides' functions and variables in a shuffled order, padded so that each starts at the same address on
 * every side. A linker's own shuffle would give each side another order, which adds several percent of noise to a pair.
 */
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { shuffle } from 'es-toolkit';
import { groupBy, unique } from '../model/collections';
import { writeWithin } from '../system/guarded-files';
import { AREAS, OBJECT, type Area, type Linkable, type Section } from './objects';
import { runTool, USE_LLD, type Toolchain } from './toolchain';

/** For one side: the symbols in their order, and assembly that defines the padding among them. */
export interface Layout {
  order: string[];
  padding: string;
}

/** The room that one name takes in one area, on each side. */
interface Slot {
  area: Area;
  sizes: number[];
  alignment: number;
}

// So that an area's start does not move with the size of what comes before it.
const AREA_ALIGNMENT = 2 ** 16;

const SECTION_FLAGS: Record<Area, string> = {
  '.text': '"ax",%progbits',
  '.rodata': '"a",%progbits',
  '.data.rel.ro': '"aw",%progbits',
  '.data': '"aw",%progbits',
  '.bss': '"aw",%nobits',
};

/** Gives a function that draws a new layout for each side. */
export function layoutsOf(sides: Section[][]): () => Layout[] {
  const byName = sides.map((sections) => groupBy(sections, ([name]) => name));
  // The linker orders by name alone, and a function and a variable, or variables in two files, can share one.
  const symbols = unique(sides.flat().map(([name]) => name)).map((name) => ({
    name,
    uneven: unevenSlots(byName.map((sections) => sections.get(name) ?? [])),
  }));
  // The compiler keeps its rarely run code out of the way, and so do we.
  const groups = [false, true].map((isCold) =>
    symbols.filter(({ name }) => name.includes('.cold') === isCold),
  );

  return () => {
    const drawn = groups.flatMap((group) => shuffle(group));
    return sides.map((_, side) => {
      const [order, padding]: [string[], string[]] = [[], ['.section .note.GNU-stack,"",%progbits']];
      const pad = (area: Area, alignment: number, bytes: number): void => {
        const name = `patchbench_padding_${padding.length}`;
        padding.push(
          `.section ${area}.${name},${SECTION_FLAGS[area]}\n.balign ${alignment}\n${name}: .fill ${bytes}`,
        );
        order.push(name);
      };
      for (const area of AREAS) pad(area, AREA_ALIGNMENT, 0);
      for (const { name, uneven } of drawn) {
        for (const { area, alignment } of uneven) pad(area, alignment, 0);
        order.push(name);
        for (const { area, sizes } of uneven) pad(area, 1, Math.max(...sizes) - (sizes[side] ?? 0));
      }
      return { order, padding: `${padding.join('\n')}\n` };
    });
  };
}

/** Those that differ between the sides, from each side's sections of one name. */
function unevenSlots(sides: Section[][]): Slot[] {
  return unique(sides.flat().map(([, , , area]) => area)).flatMap((area) => {
    const parts = sides.map((own) => own.filter((section) => section[3] === area));
    if (parts.every((own) => own.join() === parts[0]?.join())) return [];
    const sizes = parts.map((own) =>
      own.reduce((end, [, bytes, alignment]) => Math.ceil(end / alignment) * alignment + bytes, 0),
    );
    return { area, sizes, alignment: Math.max(...parts.flat().map(([, , alignment]) => alignment)) };
  });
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
