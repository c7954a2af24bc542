// Makes docs/reference.md from the tables that the program itself goes by.
import { PRESET_CREDITS, PRESETS } from '../src/model/disk-profile';
import { FINDINGS } from '../src/model/findings';
import { formatAmount, JUDGED_NAMES, judgedMetric } from '../src/model/metrics';
import { FORMATS } from '../src/store/formats';
import { ENVIRONMENT, EXIT_MEANINGS } from '../src/terminal/contract';
import { buildProgram } from '../src/terminal/program';
import { MARKERS, PGBENCH_OPTIONS } from '../src/workload/markers';

const code = (text) => `\`${text}\``;
const prose = (text) => text.replace(/[\\<*_]/g, '\\$&');
const sentence = (text) => `${prose(text[0].toUpperCase() + text.slice(1))}.`;

function table(head, rows) {
  const line = (cells) => `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(line).join('\n');
}

const meanings = (head, record) =>
  table(
    [head, 'Meaning'],
    Object.entries(record).map(([name, meaning]) => [code(name), prose(meaning)]),
  );

function leavesOf(command) {
  const help = command.createHelp();
  const children = help.visibleCommands(command).filter((child) => child.name() !== 'help');
  return children.length === 0 ? [command] : children.flatMap(leavesOf);
}

/** An option is described under the first command that has it, and only named under the others. */
function commands() {
  const described = new Map();
  return leavesOf(buildProgram()).flatMap((command) => {
    const help = command.createHelp();
    const name = help.commandUsage(command).replace(' [options]', '');
    const options = help.visibleOptions(command).filter(({ long }) => long !== '--help');
    const rows = options.map((option) => [code(option.flags), prose(help.optionDescription(option))]);
    const own = rows.filter((row) => !described.has(row.join()));
    const known = options.filter((_, index) => !own.includes(rows[index]));
    own.forEach((row) => described.set(row.join(), name));
    const given = help
      .visibleArguments(command)
      .map((argument) => [code(argument.name()), prose(help.argumentDescription(argument))]);
    return [
      `### ${code(name)}`,
      sentence(command.description()),
      ...(given.length + own.length > 0 ? [table(['Argument', 'Meaning'], [...given, ...own])] : []),
      ...(known.length > 0 ? [`As above: ${known.map(({ long }) => code(long)).join(', ')}.`] : []),
    ];
  });
}

function floorOf({ floor, unit }) {
  if (!floor) return 'counts only if it leads';
  const { percent, amount, percentOfElapsed } = floor;
  const parts = [
    percent && `${percent}%`,
    amount && formatAmount(unit, amount),
    percentOfElapsed && `${percentOfElapsed}% of the elapsed time`,
  ];
  return parts.filter(Boolean).join(' and ') || 'none';
}

function metricRow(name) {
  const metric = judgedMetric(name);
  return [code(name), prose(metric.about), floorOf(metric)];
}

const presetRow = ({ name, readMs, writeMs, flushMs, iops, mibPerSecond, inFlight, source }) => [
  code(name),
  ...[readMs.p50, writeMs.p50, flushMs, iops ?? '', mibPerSecond, inFlight ?? ''],
  `${source}. ${PRESET_CREDITS[name]}`,
];

export function reference() {
  const formats = Object.entries(FORMATS).map(([name, { purpose }]) => [
    name,
    `${purpose[0].toUpperCase()}${purpose.slice(1)}.`,
  ]);
  const findings = Object.entries(FINDINGS).map(([name, { raisedWhen }]) => [code(name), prose(raisedWhen)]);
  return `${[
    '# Reference',
    '<!-- Written by scripts/reference.mjs. Change the tables that it reads, and run npm run build. -->',
    'Results go to standard output, and progress to standard error. Any unique part of an id names a run.',
    '## Commands',
    ...commands(),
    '## Exit statuses',
    meanings('Status', EXIT_MEANINGS),
    '## Formats',
    meanings('Format', Object.fromEntries(formats)),
    '## Environment',
    meanings('Variable', ENVIRONMENT),
    '## Markers',
    'A marker is a comment on a line of its own, in any letter case. `patchbench workloads` lists the built-in workloads.',
    table(
      ['Marker', 'Meaning'],
      Object.entries(MARKERS).map(([name, { takes, about }]) => [
        code(takes ? `@${name} ${takes}` : `@${name}`),
        prose(about),
      ]),
    ),
    meanings('Option of `@pgbench`', PGBENCH_OPTIONS),
    '## Metrics',
    'Each is for one execution of the measured step. `--metric` names the one that leads. Any other counts for the outcome only if its change passes its floor.',
    table(['Metric', 'Meaning', 'Floor'], JUDGED_NAMES.map(metricRow)),
    '## Findings',
    table(['Code', 'Raised when'], findings),
    '## Disk profiles',
    "Times are medians, in milliseconds. Every preset's spread of latencies is assumed.",
    table(
      ['Preset', 'Read', 'Write', 'Flush', 'IOPS', 'MiB/s', 'In flight', 'Source'],
      PRESETS.map(presetRow),
    ),
  ].join('\n\n')}\n`;
}
