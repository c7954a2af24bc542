/** The part of a plan that follows from its workloads. It is formed anew whenever a phase has chosen others. */
import { pick } from 'es-toolkit';
import type { Repository } from '../git/repository';
import { readTreeFacts } from '../git/tree-facts';
import { unique } from '../model/collections';
import { control } from '../model/controls';
import { InputError } from '../model/errors';
import { adviceOf } from '../model/io';
import type { Case, Plan } from '../model/plan';
import type { Workload } from '../workload/parse';
import { chooseDisk, hasDelay, realisticIo } from './disk-choice';
import { requireSettingsInForce } from './fitting-options';
import { expandMatrix } from './matrix';
import { describeReading, requireOwnNames } from './workloads';

export type Outline = Omit<Plan, 'workloads' | 'cases' | 'matrixSize' | 'disk'>;

/** Of `repo` it reads only the base's tree, by its id. */
export async function planCases(repo: Repository, outline: Outline, workloads: Workload[]): Promise<Plan> {
  const { sides, conditions, workRoot, shard, commits } = outline;
  requireOwnNames(workloads);
  // A bisection has many steps, and wants the case in which a difference shows best.
  const alsoForIo = workRoot || commits ? undefined : await realisticIo(conditions);
  const matrix = expandMatrix(
    workloads,
    conditions,
    {
      serverIoMethod: (await readTreeFacts(repo, sides[0].tree)).defaultIoMethod ?? 'sync',
      directIoFor(ioMethod) {
        const advice = sides.map((side) => adviceOf(side, ioMethod));
        return advice.includes('own') ? [false] : advice.includes('stream') ? [true, false] : [true];
      },
      canDelay: conditions.disk !== 'local' && !workRoot,
    },
    alsoForIo,
  );
  for (const workload of workloads) requireSettingsInForce(workload, matrix, sides);
  // Decided on the whole matrix, so that all shards use the same kind of disk.
  const disk = workRoot ? 'local' : chooseDisk(conditions, matrix);
  if (disk === 'local' && conditions.readaheadKb !== undefined) {
    throw new InputError(
      `The readahead can be set only on a delayed disk. Use ${control('--disk fuse')}, or leave it out.`,
    );
  }

  const notes = [...outline.notes, ...workloads.flatMap(describeReading)];
  const isIo = (benchCase: Case): boolean =>
    !(alsoForIo && benchCase.diskProfile) &&
    workloads.some(({ name, kind }) => name === benchCase.workload && kind === 'io');
  if (!conditions.directIo && matrix.some((benchCase) => isIo(benchCase) && !benchCase.directIo)) {
    notes.push(
      'Buffered I/O is measured, because direct I/O turns off the prefetching that the patch has to do with.',
    );
  }
  if (conditions.disk === 'local' && !workRoot && matrix.some(hasDelay)) {
    notes.push(
      'The local disk adds no delay, so the delays asked for are only compared with its own latency.',
    );
  }
  return {
    ...outline,
    workloads: workloads.map((each) =>
      pick(each, ['name', 'title', 'path', 'origin', 'text', 'files', 'metrics']),
    ),
    cases: matrix.filter((_, index) => !shard || index % shard.count === shard.index - 1),
    matrixSize: matrix.length,
    disk,
    notes: unique(notes),
  };
}
