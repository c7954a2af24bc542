import { formatCommand } from '../model/format';
import type { Conditions } from '../model/options';
import type { NextRun } from '../model/result';

/** The command-line options that ask for these conditions. */
export function optionsOf(conditions: Conditions): string[] {
  const list = (flag: string, values: readonly (string | number)[] | undefined): string[] =>
    values ? [flag, values.join(',')] : [];
  const single = (flag: string, value: string | number | undefined): string[] =>
    value === undefined ? [] : [flag, String(value)];
  return [
    ...list('--size', conditions.sizes),
    ...list('--io-method', conditions.ioMethods),
    ...(conditions.directIo ?? []).map((isDirect) => (isDirect ? '--direct-io' : '--buffered')),
    ...list('--read-delay', conditions.readDelaysMs),
    ...list('--write-delay', conditions.writeDelaysMs),
    ...list('--cache', conditions.caches),
    ...list(
      '--checksums',
      conditions.checksums?.map((isOn) => (isOn ? 'on' : 'off')),
    ),
    ...list('--clients', conditions.clients),
    ...Object.entries(conditions.settings ?? {}).flatMap(([name, values]) => [
      '--set',
      `${name}=${values.map((value) => (value.includes(',') ? `"${value}"` : value)).join(',')}`,
    ]),
    ...single('--disk', conditions.disk),
    ...single('--readahead', conditions.readaheadKb),
    ...single('--reps', conditions.reps),
    ...single('--time-limit', conditions.timeLimitSeconds),
    ...single('--timeout', conditions.timeoutSeconds),
    ...single('--band', conditions.bandPercent),
    ...(conditions.mesonOptions ?? []).map((option) => `--meson-option=${option}`),
    ...(conditions.ownData ? ['--own-data'] : []),
    ...(conditions.reach === false ? ['--no-reach'] : []),
    ...(conditions.profile ? ['--profile'] : []),
  ];
}

/** What to type for the run that a finding suggests. */
export function describeNext(
  { conditions = {}, workloads, noise, addPairs }: NextRun,
  runId: string,
): string {
  if (addPairs) return `patchbench resume ${runId} --add-pairs ${addPairs}`;
  return formatCommand([
    ...(workloads ? ['--workload', workloads.join(',')] : []),
    ...(noise ? ['--noise'] : []),
    ...optionsOf(conditions),
  ]);
}
