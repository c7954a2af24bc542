/** Changed code that a build leaves out: the options that bring it in, and what stays out all the same. */
import * as z from 'zod';
import { conditionsOver, findDroppedHunks, hasIncludeGuard } from '../c-source/conditionals';
import type { Blobs } from '../git/changes';
import { readObjects, type Repository } from '../git/repository';
import { sourcesOf, type Build } from '../meson/build';
import { compile, type Builder, type Compiled, type Job } from '../meson/build-folder';
import { CLIENT_PROGRAMS, featureOfCondition, featureOfPath, missingFor } from '../meson/features';
import { macrosAfter } from '../meson/preprocess';
import { unique } from '../model/collections';
import { formatList } from '../model/format';
import type { Change, Side } from '../model/plan';
import { absentHunkSchema, type AbsentHunk } from '../model/run';
import { findEntry, makeEntry } from '../system/cache';
import { hashOf } from '../system/files';

/** The meson options that the sides' code needs and the machine can give, unless the user has a word on them. */
export async function chooseFeatures(
  sides: readonly Side[],
  blobs: Blobs,
  treeOptions: string,
  given: readonly string[],
): Promise<{ options: string[]; notes: string[] }> {
  const textOf = (blob = ''): string => blobs.get(blob)?.toString() ?? '';
  const features = sides
    .flatMap(codeChanges)
    .filter(({ path }) => !CLIENT_PROGRAMS.test(path))
    .flatMap(({ path, hunks, oldBlob, newBlob }) => [
      featureOfPath(path),
      ...(isC(path) ? conditionsOver(hunks, textOf(oldBlob), textOf(newBlob)).map(featureOfCondition) : []),
    ]);
  const chosen = { options: Array<string>(), notes: Array<string>() };
  for (const feature of unique(features)) {
    if (!feature?.libraries && !feature?.programs) continue;
    const name = feature.option.slice(2, feature.option.indexOf('='));
    // liburing is in every build that can have it.
    if (name === 'liburing' || !treeOptions.includes(`'${name}'`)) continue;
    if (given.some((option) => option.startsWith(`-D${name}=`))) continue;
    const missing = await missingFor(feature);
    if (missing.length === 0) chosen.options.push(feature.option);
    chosen.notes.push(
      missing.length === 0
        ? `All sides are built with ${feature.option}, which the changed code needs.`
        : `The changed code needs ${feature.option}, but this machine lacks ${formatList(missing)}. Install the development files to have it measured.`,
    );
  }
  return chosen;
}

export async function findAbsentHunks(
  repo: Repository,
  builder: Builder,
  side: Side & { build: Build; job: Job },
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
  let workshop: Compiled | undefined;
  for (const { path, hunks, oldBlob = '-', newBlob } of changes) {
    const name = path.slice(path.lastIndexOf('/') + 1);
    const leaveOut = (reason: string, option?: string, which = hunks): void =>
      void absent.push(...which.map(({ newStart }) => ({ path, newStart, reason, option })));
    const { option, paths } = featureOfPath(path) ?? {};
    if (CLIENT_PROGRAMS.test(path)) {
      leaveOut(`${name} belongs to a client program, which no workload times`);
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
      )
        continue;
      const compiled = (workshop ??= await compile(builder, { ...side.job, isIncidental: true }));
      const preprocess = (text: string): Promise<string | undefined> =>
        macrosAfter(compiled, builder.toolchain.cc, path, text);
      for (const { hunk, condition } of await findDroppedHunks(hunks, before, after, preprocess)) {
        const macros = condition.match(/\b[A-Z_]\w+/g)?.join('|');
        // A file that includes a header may define what it asks for.
        if (path.endsWith('.h') && macros && (await isInTree(`^# *define\\s+(${macros})\\b`, '*.[cyl]')))
          continue;
        leaveOut(`in ${name} it is under ${condition}`, featureOfCondition(condition)?.option, [hunk]);
      }
    }
  }
  return (await makeEntry(builder.home, 'reach', key, () => Promise.resolve(absent))).value;
}

function codeChanges({ changes }: Side): Change[] {
  return changes
    .map((change) => ({ ...change, hunks: change.hunks.filter(({ kind }) => kind !== 'inert') }))
    .filter(({ hunks }) => hunks.length > 0);
}

function isC(path: string): boolean {
  return /\.[ch]$/.test(path);
}
