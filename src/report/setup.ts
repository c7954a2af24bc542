import { STEPS_ALPHA } from '../analysis/pairs';
import { OTHER_METRICS_ALPHA, RUN_ALPHA } from '../analysis/stops';
import { unique } from '../model/collections';
import { factsOf, isNoiseOnly } from '../model/facts';
import { formatBytes, formatSettings, plural } from '../model/format';
import { valueOrDefault } from '../model/options';
import type { Plan } from '../model/plan';
import type { Result } from '../model/result';

/** What a run is called in a list, or with one of its sides chosen, in a heading. */
export function subjectOf(plan: Plan, chosen?: string): string {
  const { sides, commits } = plan;
  if (commits) return `Bisection of ${sides.map(({ commit }) => commit?.slice(0, 10)).join('..')}`;
  if (isNoiseOnly(plan)) return 'No patch was measured: the base against itself';
  const side = sides.length > 2 ? sides.find(({ name }) => name === chosen) : undefined;
  return side ? `${side.name}: ${side.subject}` : (sides.at(-1)?.subject ?? '');
}

export function sideLines(plan: Plan): [string, string][] {
  const common: [string, string][] = plan.common ? [['On every side', plan.common.subject]] : [];
  const sides = plan.sides.map(({ name, commit, tree, subject, settings, origin }): [string, string] => [
    name,
    [
      `${commit ? `commit ${commit.slice(0, 10)}` : `tree ${tree.slice(0, 10)}`} ${subject}`,
      ...(origin?.files.length && plan.sides.length > 2 ? [`from ${origin.files.join(', ')}`] : []),
      ...formatSettings(settings),
    ].join('; '),
  ]);
  return [...sides, ...common];
}

/** What a reader needs in order to judge or repeat the run. */
export function setupLines(result: Result, servers = factsOf(result, 'server')): [string, string][] {
  const { plan } = result;
  const distinct = (label: string, texts: string[]): [string, string][] =>
    unique(texts).map((text) => [label, text]);
  const machines = factsOf(result, 'machine').map(({ machine }) => machine);
  const own = plan.sides.filter(({ ownData }) => ownData);
  const settings = unique(servers.flatMap((server) => Object.keys(server.settings))).sort();
  const describeSetting = (name: string): string =>
    `${name}=${unique(servers.map((server) => server.settings[name] ?? 'default')).join('|')}`;
  const versions = unique(servers.map(({ version }) => version)).join('|');
  const isProbed = result.comparisons.some(({ metrics }) => metrics.planning);
  const leading = valueOrDefault(plan.conditions, 'metric');
  return [
    ...distinct(
      'Machine',
      machines.map(
        ({ host, cpu, cores, memoryBytes, kernel, governor }) =>
          `${host}: ${cpu}, ${plural(cores, 'core')}, ${formatBytes(memoryBytes)}, ${kernel}${governor ? `, governor ${governor}` : ''}`,
      ),
    ),
    ...distinct(
      'Build',
      factsOf(result, 'build').map(({ build }) => `${build.compiler}, ${build.mesonOptions.join(' ')}`),
    ),
    ...distinct(
      'Server',
      servers.length > 0 ? [[`PostgreSQL ${versions}`, ...settings.map(describeSetting)].join(', ')] : [],
    ),
    [
      'Data',
      own.length === 0 && plan.cases.some(({ age }) => age === 'aged')
        ? "aged on each side's own build, with the same seed; any other is loaded by the base"
        : own.length === 0
          ? 'every side starts from the same data, loaded by the base'
          : `loaded apart with the same seed for ${own.map(({ name, ownData }) => `"${name}" (${ownData})`).join(', ')}`,
    ],
    [
      'Method',
      `servers restarted for each pair, with their catalogs cached${isProbed ? ' and a probe preloaded for planning, execution and memory' : ''}; the chance that any ${leading} interval of this run is wrong is ${RUN_ALPHA * 100}%, and the other metrics add ${OTHER_METRICS_ALPHA * 100}%${plan.sides.length > 2 ? `, and the steps from side to side ${STEPS_ALPHA * 100}%` : ''}`,
    ],
  ];
}

export function noteLines({ notes }: Result): [string, string][] {
  return notes.map((note) => ['Note', note]);
}
