const FIGURES: [RegExp, string[]][] = [
  [/index scans: (\d+)/g, ['indexScans']],
  [
    /^pages: (\d+) removed, (\d+) remain, (\d+) scanned/gm,
    ['pagesRemoved', 'pagesRemaining', 'pagesScanned'],
  ],
  [/^tuples: (\d+) removed, (\d+) remain/gm, ['tuplesRemoved', 'tuplesRemaining']],
  [
    /^buffer usage: (\d+) hits, (\d+) (?:reads|misses), (\d+) dirtied/gm,
    ['bufferHits', 'bufferReads', 'buffersDirtied'],
  ],
  [
    /^WAL usage: (\d+) records, (\d+) full page images, (\d+) bytes/gm,
    ['walRecords', 'walFullPageImages', 'walBytes'],
  ],
  [
    /CPU: user: ([\d.]+) s, system: ([\d.]+) s, elapsed: ([\d.]+) s/g,
    ['userSeconds', 'systemSeconds', 'elapsedSeconds'],
  ],
];

/** The figures of VACUUM VERBOSE, added up over the tables that it reported on. */
export function readVacuumReport(notices: readonly string[]): Record<string, number> | undefined {
  const text = notices.filter((notice) => notice.startsWith('finished vacuuming')).join('\n');
  if (!text) return undefined;
  const figures: Record<string, number> = {};
  for (const [pattern, names] of FIGURES) {
    for (const [, ...values] of text.matchAll(pattern)) {
      names.forEach((name, index) => (figures[name] = (figures[name] ?? 0) + Number(values[index])));
    }
  }
  return figures;
}
