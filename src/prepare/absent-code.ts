import * as z from 'zod';
import { conditionsOver, findDroppedHunks, hasIncludeGuard } from '../c-source/conditionals';
import { codeChanges, isC } from '../c-source/hunks';
import { readObjects, type Repository } from '../git/repository';
import { sourcesOf, type Build } from '../meson/build';
import { compile, type Builder, type BuildSpec, type Compiled } from '../meson/build-folder';
import { CLIENT_PROGRAMS, featureOfCondition, featureOfPath } from '../meson/features';
import { macrosAfter } from '../meson/preprocess';
import type { Side } from '../model/plan';
import { absentHunkSchema, type AbsentHunk } from '../model/run';
import { findEntry, makeEntry } from '../system/cache';
import { hashOf } from '../system/files';

/** The hunks whose code is not in the side's server, by meson's list of sources and by the preprocessor. */
export async function findAbsentHunks(
  repo: Repository,
  builder: Builder,
  side: Side & { build: Build; spec: BuildSpec },
): Promise<AbsentHunk[]> {
  const changes = codeChanges(side);
  if (changes.length === 0) return [];
  const key = hashOf('absent', side.build.value.key, changes);
  const cached = await findEntry(builder.home, 'reach', key, z.array(absentHunkSchema));
  if (cached) return cached.value;

  const isInTree = async (pattern: string, ...files: string[]): Promise<boolean> =>
    (await repo.store.attempt(['grep', '-qE', '-e', pattern, side.tree, '--', ...files])).ok;
  const sources = await sourcesOf(side.build);
  const absent: AbsentHunk[] = [];
  let latest: Compiled | undefined;
  for (const { path, hunks, oldBlob = '-', newBlob } of changes) {
    const name = path.slice(path.lastIndexOf('/') + 1);
    const leaveOut = (reason: string, option?: string, which = hunks): void =>
      void absent.push(...which.map(({ newStart }) => ({ path, newStart, reason, option })));
    const { option, paths } = featureOfPath(path) ?? {};
    if (CLIENT_PROGRAMS.test(path) && !side.spec.hasPrograms) {
      leaveOut(`${name} belongs to a client program, which only a workload with @shell times`);
    } else if (paths && !name.startsWith('meson') && !sources.some((file) => paths.test(file))) {
      leaveOut(`${name} is not compiled`, option);
    } else if (path.endsWith('.c') && newBlob && !sources.includes(path)) {
      // Some .c files are included by others.
      if (!(await isInTree(`include.*[/"]${name}"`, '*.[chyl]'))) leaveOut(`${name} is not compiled`);
    } else if (isC(path) && newBlob && !path.startsWith('src/include/catalog/')) {
      const [before = '', after = ''] = (await readObjects(repo, [oldBlob, newBlob])).map((blob) =>
        blob?.toString(),
      );
      // A header without a guard is a template, and is read under other macros each time.
      if (
        conditionsOver(hunks, before, after).length === 0 ||
        (path.endsWith('.h') && !hasIncludeGuard(after))
      ) {
        continue;
      }
      const compiled = (latest ??= await compile(builder, { ...side.spec, isIncidental: true }));
      const preprocess = (text: string): Promise<string | undefined> =>
        macrosAfter(compiled, builder.toolchain.cc, path, text);
      for (const { hunk, condition } of await findDroppedHunks(hunks, before, after, preprocess)) {
        const macros = condition.directive.match(/\b[A-Z_]\w+/g)?.join('|');
        // A file that includes a header may define what it asks for.
        if (path.endsWith('.h') && macros && (await isInTree(`^# *define\\s+(${macros})\\b`, '*.[cyl]'))) {
          continue;
        }
        leaveOut(
          `in ${name} it is under ${condition.isElse ? 'the #else of ' : ''}${condition.directive}`,
          featureOfCondition(condition)?.option,
          [hunk],
        );
      }
    }
  }
  return (await makeEntry(builder.home, 'reach', key, () => Promise.resolve(absent))).value;
}
