/** The other shapes, sizes and conditions in which a hunt tries a workload. Each is a workload file of its own. */
import { zip } from 'es-toolkit';
import type { Options } from '../model/options';
import type { Workload } from '../workload/parse';
import { meaningOf } from '../workload/statements';
import { withMarker, withVariable } from '../workload/variants';

export interface Variation {
  of: string;
  /** What differs, such as "width=2". */
  label: string;
  workload: Workload;
}

const SIZES = ['20000', 'small', 'medium'];
const SETTINGS = ['work_mem=64kB', 'work_mem=1GB'];

/** Likeliest to lose first: every workload's shapes, then their sizes, then their settings. */
export function variationsOf(given: Workload[], conditions: Options): Variation[] {
  // A patch that saves waiting loses where there is none to save.
  const warmed = given
    .filter(({ kind }) => kind === 'io')
    .map((each) => named(each, 'warm', withMarker(each, 'kind cpu')));
  const workloads = [
    ...given.filter(({ kind }) => kind === 'cpu'),
    ...warmed.map(({ workload }) => workload),
  ];
  const kinds = [
    (each: Workload) => shapesOf(each, Object.keys(conditions.variables ?? {})),
    (each: Workload) => (conditions.sizes ? [] : sizesOf(each)),
    (each: Workload) => (conditions.settings?.work_mem ? [] : settingsOf(each)),
  ];
  const varied = kinds.flatMap((kind) =>
    zip(
      ...workloads.map((workload) =>
        kind(workload).map(([label, changed]) => named(workload, label, changed)),
      ),
    )
      .flat()
      .filter(Boolean),
  );
  return [...warmed, ...varied].map(namedApart);
}

/** Values that differ only in their punctuation would share a name, and one be reported as the other. */
function namedApart(variation: Variation, index: number, all: Variation[]): Variation {
  const { workload } = variation;
  const earlier = all.slice(0, index).filter((other) => other.workload.name === workload.name).length;
  return earlier > 0
    ? { ...variation, workload: { ...workload, name: `${workload.name}+${earlier}` } }
    : variation;
}

type Changed = [label: string, workload: Workload];

/** One variable at a time, then each two together at the ends of their lists. The user has fixed some. */
function shapesOf(workload: Workload, fixed: string[]): Changed[] {
  const singles = Object.entries(workload.shapes)
    .filter(([name]) => !fixed.includes(name))
    .flatMap(([name, values]) => values.map((value) => ({ name, value })));
  const pairs = singles.flatMap((first) =>
    singles.filter(({ name }) => name > first.name).map((second) => [first, second]),
  );
  return [
    ...singles.map((each) => [each]),
    ...pairs.filter((pair) => pair.every(({ name, value }) => isExtreme(workload.shapes[name] ?? [], value))),
  ].map((values) => [
    values.map(({ name, value }) => `${name}=${value}`).join(' '),
    values.reduce((soFar, { name, value }) => withVariable(soFar, name, value), workload),
  ]);
}

function isExtreme(values: string[], value: string): boolean {
  return value === values[0] || value === values.at(-1);
}

function sizesOf(workload: Workload): Changed[] {
  if (workload.origin || !/:rows\b/.test(workload.text)) return [];
  return SIZES.filter((size) => size !== (workload.size ?? 'medium')).map((size) => [
    `size=${size}`,
    withMarker(workload, `size ${size}`),
  ]);
}

function settingsOf(workload: Workload): Changed[] {
  const isSetByItself = workload.assignments.some(({ name }) => name === 'work_mem');
  if (isSetByItself || !workload.measure.some((statement) => meaningOf(statement).maySpill)) return [];
  return SETTINGS.filter((setting) => setting !== `work_mem=${workload.settings.work_mem}`).map((setting) => [
    setting,
    withMarker(workload, `set ${setting}`),
  ]);
}

function named(original: Workload, label: string, changed: Workload): Variation {
  const name = `${original.name}_${label.replace(/[^\p{L}\p{N}-]+/gu, '_')}`.slice(0, 190);
  return {
    of: original.name,
    label,
    workload: { ...withMarker(changed, `title ${original.title} (${label})`), name },
  };
}
