import { pickBy, uniq } from 'es-toolkit';
import {
  axesOf,
  AXIS_LIST,
  rowsOf,
  type AxisContext,
  type AxisName,
  type AxisOptions,
  type AxisValues,
} from '../model/axes';
import { combine, requireFewCases } from '../model/combinations';
import type { Case } from '../model/plan';
import { usesVariable } from '../workload/headers';
import { isPgbench, queryNamed, type Workload } from '../workload/parse';

/** Every combination of the axes. Cases that share data come together, so that it is copied once. */
export function expandMatrix(
  workloads: readonly Workload[],
  given: AxisOptions,
  defaults: Pick<AxisContext, 'serverIoMethod' | 'canDelay' | 'directIoFor'>,
  /** With these, each I/O workload has further cases, ahead of its others. */
  alsoForIo?: AxisOptions,
): Case[] {
  const axes = new Map(
    AXIS_LIST.toSorted((a, b) => Number(!a.changesData) - Number(!b.changesData)).map((axis) => [
      axis.name,
      axis,
    ]),
  );
  let count = 0;
  const cases = workloads.flatMap((file) => {
    const { name: workload, kind, settings, size } = file;
    const context: AxisContext = {
      ...defaults,
      isIo: kind === 'io',
      isPgbench: isPgbench(file),
      workloadSettings: settings,
      workloadSize: size,
      workloadClients: file.clients,
      workloadSeconds: file.durationSeconds,
      isAged: file.isAged,
      variablesFor: (asked) =>
        ({ ...file.variables, ...pickBy(asked, (_, name) => usesVariable(file, name)) }) as Record<
          string,
          string[]
        >,
      queries: file.queries.map(({ query }) => query),
    };
    const queries = given.queries && uniq(given.queries.map((name) => queryNamed(file, name)?.query ?? name));
    const own = { ...given, queries };
    const combinations = [...(alsoForIo && context.isIo ? [{ ...own, ...alsoForIo }] : []), own].flatMap(
      (asked) => {
        const valuesOf = (name: AxisName, soFar: AxisValues): unknown[] => {
          const axis = axes.get(name);
          return axis?.values(asked[axis.optionName], context, soFar) ?? [];
        };
        return combine([...axes.keys()], valuesOf, {} as AxisValues);
      },
    );
    requireFewCases((count += combinations.length));
    return combinations.map((values) => ({ workload, rows: rowsOf(values.size), ...values }));
  });
  return cases.map((benchCase, index) => ({ id: `c${index + 1}`, ...benchCase }));
}

/** The options that give this case alone. */
export function optionsOfCase(values: AxisValues): AxisOptions {
  return Object.fromEntries(axesOf(values).map((axis) => [axis.optionName, axis.alone(values[axis.name])]));
}
