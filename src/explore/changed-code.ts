/** Which blocks of the two counting builds are the patch's, and which are beside those. */
import type { Site, WorkCountingBuild } from '../meson/work-counting';
import { unique } from '../model/collections';
import type { Change } from '../model/plan';
import { both, type Both } from './lab';

export interface Watched {
  /** The same for every run of one build. */
  id: string;
  /** The changed function that it is in. */
  function: string;
  /** That function's first block. */
  entry: Site;
  /** Its first line that is added, or on the base removed. */
  place?: { path: string; line: number };
  /** It has the line before or after code that only the other side has. */
  isAtEdge: boolean;
}

export interface ChangedCode {
  changes: Change[];
  functions: Set<string>;
  /** All that were compiled along with those, by the names that they then had. */
  neighbours: string[];
  /** The sites in those functions. */
  watched: Both<Map<Site, Watched>>;
  /** The blocks that have a `place`. */
  blockCount: number;
}

export function changedCodeOf(changes: Change[], builds: Both<WorkCountingBuild>): ChangedCode {
  const hunks = changes.flatMap((change) =>
    change.hunks.filter(({ kind }) => kind !== 'inert').map((hunk) => ({ ...hunk, change })),
  );
  const functions = new Set(
    hunks.flatMap((hunk) => [...hunk.functions, ...(hunk.users ?? []).flatMap((user) => user.functions)]),
  );
  const watched = both(builds, (build, side) => {
    const [lines, edges] = [new Set<string>(), new Set<string>()];
    for (const hunk of hunks) {
      const [file, start, count] = side
        ? [hunk.change.path, hunk.newStart, hunk.newCount]
        : [hunk.change.oldPath, hunk.oldStart, hunk.oldCount];
      for (let line = start; line < start + count; line++) lines.add(`${file}:${line}`);
      for (const line of count === 0 ? [start - 1, start, start + 1, start + 2] : []) {
        edges.add(`${file}:${line}`);
      }
      for (const user of hunk.users ?? []) for (const line of user.lines) edges.add(`${user.path}:${line}`);
    }
    // A template's functions have other names than in its text.
    for (const site of build.value.flatMap((binary) => binary.sites)) {
      const isChanged = site.lines.some((each) => lines.has(each));
      if (isChanged && !site.functions.some((each) => functions.has(each))) {
        functions.add(site.functions[0] ?? '');
      }
    }
    const [sites, entries] = [new Map<Site, Watched>(), new Map<string, Site>()];
    for (const site of build.value.flatMap((binary) => binary.sites)) {
      const name = site.functions.find((each) => functions.has(each));
      if (!name) continue;
      if (!entries.has(name)) entries.set(name, site);
      const [, path, line] = /^(.*):(\d+)$/.exec(site.lines.find((each) => lines.has(each)) ?? '') ?? [];
      sites.set(site, {
        id: `${side}:${sites.size}`,
        function: name,
        entry: entries.get(name) ?? site,
        place: path ? { path, line: Number(line) } : undefined,
        isAtEdge: site.lines.some((each) => edges.has(each)),
      });
    }
    return sites;
  });
  const blockCount = watched
    .flatMap((sites) => [...sites])
    .filter(([site, { place }]) => place && !site.isComparison).length;
  const neighbours = unique(builds[0].value.flatMap(({ sites }) => sites.flatMap((site) => site.functions)));
  return { changes, functions, neighbours, watched, blockCount };
}
