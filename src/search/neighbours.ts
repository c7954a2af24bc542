/** The bases that have been surveyed, and which of them are near enough to lend their survey to another. */
import * as z from 'zod';
import type { Repository } from '../git/repository';
import { unique } from '../model/collections';
import type { BuiltSide } from '../prepare/builds';
import { findEntry, makeEntry, readEntries } from '../system/cache';
import { hashOf } from '../system/files';
import type { Home } from '../system/paths';

/** Of the cached outlines. */
const FORMAT = 1;

/** A base is known by its files, so that a neighbour need not be in this repository, nor in any by now. */
const outlineSchema = z.object({
  format: z.literal(FORMAT),
  /** The key of its build. */
  build: z.string(),
  /** The meson options that decide which code there is. */
  features: z.string(),
  /** The blob of each source file and test script. */
  files: z.record(z.string(), z.string()),
});
export type BaseOutline = z.infer<typeof outlineSchema>;

export interface Neighbour extends BaseOutline {
  /** The source files that are not the same in the two, or that only one has. */
  differing: string[];
}

/** Of the source files. Only what a base has measured itself is lent, so this bounds a chain of bases too. */
const MOST_DIFFERING = 0.25;
const OUTLINED = /^\d+ blob (\w+)\t((?:src|contrib)\/.*(?:\.[chyl]|\/sql\/[^/]+\.sql))$/;

export async function outlineOf(repo: Repository, { tree, build, spec }: BuiltSide): Promise<BaseOutline> {
  const files: BaseOutline['files'] = {};
  for (const line of (await repo.store.text(['ls-tree', '-rz', tree])).split('\0')) {
    const [, blob, file] = OUTLINED.exec(line) ?? [];
    if (blob && file) files[file] = blob;
  }
  const features = spec.configuration.usual.options.toSorted().join(' ');
  return { format: FORMAT, build: build.value.key, features, files };
}

/** Also keeps it from being the next to leave the cache. */
export async function rememberBase(home: Home, outline: BaseOutline): Promise<void> {
  const key = hashOf(FORMAT, outline.build);
  if (await findEntry(home, 'bases', key, z.unknown())) return;
  await makeEntry(home, 'bases', key, () => Promise.resolve(outline));
}

/** The nearest first. */
export async function neighboursOf(home: Home, own: BaseOutline): Promise<Neighbour[]> {
  const sourcesOf = ({ files }: BaseOutline): string[] =>
    Object.keys(files).filter((file) => !file.endsWith('.sql'));
  const sources = sourcesOf(own);
  return (await readEntries(home, 'bases', outlineSchema))
    .filter(({ build, features }) => build !== own.build && features === own.features)
    .map((other) => ({
      ...other,
      differing: unique([...sources, ...sourcesOf(other)]).filter(
        (file) => own.files[file] !== other.files[file],
      ),
    }))
    .filter(({ differing }) => differing.length <= MOST_DIFFERING * sources.length)
    .sort((a, b) => a.differing.length - b.differing.length);
}
