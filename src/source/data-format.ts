import type { Change } from '../model/plan';
import type { Blobs } from './changes';

const VERSION_MACROS: Record<string, string> = {
  CATALOG_VERSION_NO: 'the catalog version',
  PG_CONTROL_VERSION: 'the control file format',
  XLOG_PAGE_MAGIC: 'the WAL format',
  PG_PAGE_LAYOUT_VERSION: 'the page format',
};

// Patches are posted without a version bump, which is the committer's job, so the files must tell.
const FORMAT_FILES: [RegExp, string][] = [
  [/^src\/include\/catalog\/pg_\w+\.(h|dat)$|^src\/backend\/catalog\/.*\.sql$/, 'the system catalogs'],
  [/^contrib\/[^/]+\/[^/]+\.(sql|control)$/, "an extension's script"],
  [/^src\/include\/access\/(\w+xlog|xlogrecord)\.h$/, 'WAL records'],
  [
    /^src\/include\/(storage\/(bufpage|itemid|checksum_impl)|access\/(htup_details|itup))\.h$/,
    'the page format',
  ],
  [/^src\/bin\/initdb\/initdb\.c$|^src\/include\/pg_config_manual\.h$/, 'how a cluster is made'],
];

/** Why a side with these changes cannot be trusted to run on the base's data, if it cannot. */
export function dataFormatChange(changes: readonly Change[], blobs: Blobs): string | undefined {
  const textOf = (blob: string | undefined): string => blobs.get(blob ?? '')?.toString() ?? '';
  for (const change of changes.filter(({ path }) => path.endsWith('.h'))) {
    for (const [macro, what] of Object.entries(VERSION_MACROS)) {
      const definition = new RegExp(`^#define\\s+${macro}\\s+(\\w+)`, 'm');
      const [before, after] = [change.oldBlob, change.newBlob].map(
        (blob) => definition.exec(textOf(blob))?.[1],
      );
      if (before !== after) return `it changes ${what}`;
    }
  }
  for (const change of changes.filter(({ hunks }) => hunks.some(({ kind }) => kind !== 'inert'))) {
    const what = FORMAT_FILES.find(([pattern]) => pattern.test(change.path))?.[1];
    if (what) return `it may change ${what} (${change.path})`;
  }
  return undefined;
}
