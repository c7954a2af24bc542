/** Other settings: first those that the changed code names. */
import { maxBy } from 'es-toolkit';
import type { PlanNode } from '../compare';
import { quoted, required } from '../edits';
import type { Priors } from '../priors';
import { meaningOfStep, steps, withSize, type Script } from '../script';
import type { Variations } from './variation';

export const PARALLEL = {
  max_parallel_workers_per_gather: '2',
  parallel_setup_cost: '0',
  parallel_tuple_cost: '0',
  min_parallel_table_scan_size: '0',
};

export function settingStep(name: string, value: string): string {
  return `SET ${name} = ${/^\w+$/.test(value) && !/^\d+\D/.test(value) ? value : quoted(value)}`;
}

export function setting(script: Script, values: Record<string, string>, isForLoad = false): Script {
  const sets = steps(...Object.entries(values).map((pair) => settingStep(...pair)));
  const others = script.before.filter(
    (step) => !Object.hasOwn(values, meaningOfStep(step).setting?.name ?? ''),
  );
  return {
    ...script,
    setup: isForLoad ? [...structuredClone(sets), ...script.setup] : script.setup,
    before: [...sets, ...others],
  };
}

export function off(...nodes: string[]): Record<string, string> {
  return Object.fromEntries(nodes.map((node) => [`enable_${node}`, 'off']));
}

/** In place of whatever it had switched on or off. */
export function plannedWithout(script: Script, nodes: string[]): Script {
  const others = script.before.filter((step) => !meaningOfStep(step).setting?.name.startsWith('enable_'));
  return setting({ ...script, before: others }, off(...nodes));
}

/** By the names in their settings. */
const NODES = {
  hashjoin: /^Hash.* Join/,
  mergejoin: /^Merge.* Join/,
  nestloop: /^Nested Loop/,
  seqscan: /Seq Scan/,
  indexscan: /^Index/,
  bitmapscan: /^Bitmap/,
  sort: /Sort/,
  hashagg: /HashAggregate/,
  material: /^Materialize/,
};

/** With the kinds of node switched off that the plan does without. */
export function heldToPlan(script: Script, plan: PlanNode[]): Script {
  const absent = Object.entries(NODES).filter(([, pattern]) => !plan.some(({ name }) => pattern.test(name)));
  return plan.length > 0 ? setting(script, off(...absent.map(([node]) => node))) : script;
}

const OF_MEMORY = /work_?mem|spill|batch|tape|availMem|lossy|hash_mem/i;
export const OF_WORKERS = /parallel|worker|gather|shm_|shared_?tuple|tqueue|dsa_/i;
const MOST_SUGGESTED = 3;

/** With little memory, the planner would avoid the very nodes that spill. */
const SPILLING: [words: RegExp | undefined, settings: Record<string, string>][] = [
  [undefined, { work_mem: '64kB' }],
  [/hash/i, { work_mem: '64kB', enable_sort: 'off', enable_mergejoin: 'off' }],
  [/sort|merge|tape/i, { work_mem: '64kB', enable_hashagg: 'off', enable_hashjoin: 'off' }],
  [/bitmap|tbm_/i, { work_mem: '64kB', enable_seqscan: 'off', enable_indexscan: 'off' }],
];

/** The script under each of the settings that the lines of the diff, or those near it, speak of. */
export function underSuggested(script: Script, { favour, settings }: Priors): Script[] {
  const [, spilling = {}] = maxBy(SPILLING, ([words]) => favour(words)) ?? [];
  const named = settings.filter(({ weight }) => weight > 10);
  return [
    ...(favour(OF_MEMORY) > 1 ? [spilling] : []),
    ...(favour(OF_WORKERS) > 1 ? [PARALLEL] : []),
    ...named.map(({ name, values: [value = ''] }) => ({ [name]: value })),
  ]
    .slice(0, MOST_SUGGESTED)
    .map((values) => setting(script, values));
}

export const SETTINGS: Variations = {
  setting: {
    weight: 4,
    make({ script, pick, priors }) {
      const { name, values } = pick(priors.settings, ({ weight }) => weight);
      return setting(script, { [name]: pick(values) }, name.startsWith('default_'));
    },
  },
  memory: {
    weight: 2,
    suggestedBy: OF_MEMORY,
    make: ({ script, pick }) =>
      setting(script, {
        [pick(['work_mem', 'work_mem', 'maintenance_work_mem'])]: pick(['64kB', '64kB', '256MB']),
      }),
  },
  'more than fits in memory': {
    weight: 1.5,
    suggestedBy: OF_MEMORY,
    make({ script, pick, priors }) {
      const [, values] = pick(SPILLING, ([words]) => (words ? priors.favour(words) ** 2 : 3));
      const rows = Math.max(Number(required(script.variables.rows)), pick([10_000, 30_000]));
      return setting(withSize(script, 'rows', rows), { ...values, maintenance_work_mem: '1MB' });
    },
  },
  'another kind of plan': {
    weight: 2.5,
    make({ script, pick }) {
      const nodes = pick([
        ['hashjoin', 'mergejoin'],
        ['hashjoin', 'nestloop'],
        ['mergejoin', 'nestloop'],
        ['seqscan'],
        ['seqscan', 'bitmapscan'],
        ['seqscan', 'indexscan'],
        ['hashagg'],
        ['sort'],
      ]);
      return plannedWithout(script, nodes);
    },
  },
  parallel: {
    weight: 0.2,
    suggestedBy: OF_WORKERS,
    make: ({ script }) => setting(script, PARALLEL),
  },
};
