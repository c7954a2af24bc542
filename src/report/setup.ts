import { unique } from '../model/collections';
import { comparisonCount, factsOf } from '../model/facts';
import { formatBytes, formatSettings, plural } from '../model/format';
import { valueOrDefault } from '../model/options';
import type { Plan } from '../model/plan';
import type { Result } from '../model/result';

export function sideLines(plan: Plan): [string, string][] {
  return plan.sides.map(({ name, commit, tree, subject, settings }) => [
    name,
    [
      `${commit ? `commit ${commit.slice(0, 10)}` : `tree ${tree.slice(0, 10)}`} ${subject}`,
      ...formatSettings(settings),
    ].join('; '),
  ]);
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
  const count = comparisonCount(plan);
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
      own.length === 0
        ? 'every side starts from the same data, loaded by the base'
        : `loaded apart with the same seed for ${own.map(({ name, ownData }) => `"${name}" (${ownData})`).join(', ')}`,
    ],
    [
      'Method',
      `pairs in alternating order, each sample on a fresh server with its catalogs cached; no-change means within ${valueOrDefault(plan.conditions, 'bandPercent')}%${count > 1 ? `; the ${count} intervals hold together` : ''}`,
    ],
  ];
}

export function noteLines({ notes }: Result): [string, string][] {
  return notes.map((note) => ['Note', note]);
}
