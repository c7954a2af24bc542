import { unique } from '../model/collections';
import { InputError } from '../model/errors';
import { rowsOf, type Conditions } from '../model/options';
import type { Case, Settings } from '../model/plan';
import type { Workload } from '../workload/parse';

export interface MatrixDefaults {
  ioMethod: Case['ioMethod'];
  /** Whether the disk is one that we can delay. */
  canDelay: boolean;
  /** For I/O workloads. */
  directIo(ioMethod: Case['ioMethod']): boolean[];
}

const MAX_CASES = 10_000;

/** Every combination of the axes. Cases that share data come together, so that it is copied once. */
export function expandMatrix(
  workloads: readonly Workload[],
  conditions: Conditions,
  defaults: MatrixDefaults,
): Case[] {
  const cases = workloads.flatMap((workload) => {
    const isIo = workload.kind === 'io';
    const axes = combine({
      size: conditions.sizes ?? ['medium'],
      checksums: conditions.checksums ?? [true],
      ioMethod: conditions.ioMethods ?? [defaults.ioMethod],
      directIo: conditions.directIo ?? (isIo ? [true, false] : [false]),
      cache: conditions.caches ?? [isIo ? ('cold' as const) : ('warm' as const)],
      readDelayMs: conditions.readDelaysMs ?? [isIo && defaults.canDelay ? 2 : 0],
      writeDelayMs: conditions.writeDelaysMs ?? [0],
      clients: workload.pgbench ? (conditions.clients ?? [1]) : [undefined],
      settings: combine<Settings>(conditions.settings ?? {}),
    });
    const isWanted = ({ ioMethod, directIo }: (typeof axes)[number]): boolean =>
      !isIo || conditions.directIo !== undefined || defaults.directIo(ioMethod).includes(directIo);
    return axes.filter(isWanted).map((values) => ({
      workload: workload.name,
      rows: rowsOf(values.size),
      ...values,
      settings: { ...workload.settings, ...values.settings },
    }));
  });
  return cases.map((benchCase, index) => ({ id: `c${index + 1}`, ...benchCase }));
}

/** The conditions that give this case alone. */
export function conditionsOf(benchCase: Omit<Case, 'id'>): Conditions {
  return {
    sizes: [benchCase.size],
    ioMethods: [benchCase.ioMethod],
    directIo: [benchCase.directIo],
    readDelaysMs: [benchCase.readDelayMs],
    writeDelaysMs: [benchCase.writeDelayMs],
    caches: [benchCase.cache],
    checksums: [benchCase.checksums],
    clients: benchCase.clients ? [benchCase.clients] : undefined,
    settings: Object.fromEntries(Object.entries(benchCase.settings).map(([name, value]) => [name, [value]])),
  };
}

function combine<T extends object>(axes: { [K in keyof T]: readonly T[K][] }): T[] {
  let combinations: object[] = [{}];
  for (const [name, values] of Object.entries<readonly unknown[]>(axes)) {
    combinations = combinations.flatMap((partial) =>
      unique(values).map((value) => ({ ...partial, [name]: value })),
    );
    if (combinations.length > MAX_CASES) {
      throw new InputError(`That is more than ${MAX_CASES} cases. Shorten the lists.`);
    }
  }
  return combinations as T[];
}
