/** Whether other rows may be what a patch is for, going by its tests. */
import path from 'node:path';
import type { Repository } from '../git/repository';
import type { Change } from '../model/plan';
import type { BuiltSide } from '../prepare/builds';
import { listSuites, withNeeded } from '../search/test-suites';
import type { TestStatement } from '../workload/test-script';
import { differInRows } from './differences';
import type { Lab } from './lab';
import { sit } from './sitting';

const STATEMENT_PASSES = 6e8;
/** It lacks a variable, an object or a library that pg_regress would have given it. */
const COULD_NOT_RUN = /^(42|58)/;

export function isExpectedOutput({ path: file }: Change): boolean {
  return file.includes('/expected/');
}

/** Such a patch fixes no result, so it has no right to change one. In any doubt, this is false. */
export async function onlyAddsTestsThatBasePasses(
  lab: Lab,
  repo: Repository,
  { tree, changes }: Pick<BuiltSide, 'tree' | 'changes'>,
): Promise<boolean> {
  const outputs = changes.filter(isExpectedOutput);
  if (outputs.some(({ hunks }) => hunks.some(({ oldCount }) => oldCount > 0))) return false;
  const suites = await listSuites(repo, tree);
  for (const file of new Set(outputs.map(scriptOf))) {
    const suite = suites.find(({ scripts }) => scripts.some((script) => script.file === file));
    const change = changes.find((each) => each.path === file);
    if (!suite || !change || !(await goesAlike(lab, await withNeeded(repo, tree, suite, file), change))) {
      return false;
    }
  }
  return true;
}

/** A test may have several outputs, such as `xml.out` and `xml_1.out`. */
function scriptOf({ path: output }: Change): string {
  return path.join(output, '../../sql', path.basename(output).replace(/(_\d)?\.out$/, '.sql'));
}

async function goesAlike(
  lab: Lab,
  statements: TestStatement[],
  { path: own, hunks }: Change,
): Promise<boolean> {
  const isNew = ({ file, line }: TestStatement): boolean =>
    file === own && hunks.some(({ newStart, newCount }) => line >= newStart && line < newStart + newCount);
  await using sitting = await sit(lab, 'empty');
  for (const statement of statements.slice(0, statements.findLastIndex(isNew) + 1)) {
    const timed = [{ sql: statement.sql, copyData: statement.copyData }];
    const readings = await sitting.run(timed, STATEMENT_PASSES);
    const [base, patch] = readings.map(({ ending }) => ending);
    const isInDoubt =
      base?.kind === 'over' ||
      COULD_NOT_RUN.test(base?.code ?? '') ||
      base?.message !== patch?.message ||
      differInRows({ timed }, readings);
    if (sitting.isLost || (isNew(statement) && isInDoubt)) return false;
  }
  return statements.some(isNew);
}
