import { readFile, stat, utimes } from 'node:fs/promises';
import path from 'node:path';
import { runCommand } from '../system/processes';

const HEADER = 'src/include/catalog/catversion.h';
const NUMBER = /(?<=^#define CATALOG_VERSION_NO\s+)\d{9}$/m;
const MACROS = 'CATALOG_VERSION_NO|TABLESPACE_VERSION_DIRECTORY';

// Mentions outside .c files that do not carry the digits any further.
const HARMLESS = [
  /^#define CATALOG_VERSION_NO\s/,
  /^#define TABLESPACE_VERSION_DIRECTORY\s/,
  /^\s*CppAsString2\(CATALOG_VERSION_NO\)$/,
  /^\s*\+ sizeof\(TABLESPACE_VERSION_DIRECTORY\) - 1 \\$/,
  /^ \* /,
];

/**
 * Most of the server includes the catalog version, and a dozen files use it. If `checkOut` changes only
 * its digits, and the tree has no use of them that we do not know, just those files are made stale.
 */
export async function sparingCatalogVersion(source: string, checkOut: () => Promise<void>): Promise<void> {
  const header = path.join(source, HEADER);
  const read = (): Promise<string> => readFile(header, 'utf8').catch(() => '');
  const [before, status] = [await read(), await stat(header).catch(() => undefined)];
  await checkOut();
  const after = await read();
  if (!status || before === after || before.replace(NUMBER, '') !== after.replace(NUMBER, '')) return;

  const { ok, output } = await runCommand({ argv: ['grep', '-rwIE', MACROS, 'src', 'contrib'], cwd: source });
  const uses = [...output.matchAll(/^(.*?):(.*)$/gm)].map(([, file = '', line = '']) => ({ file, line }));
  const isKnown = ({ file, line }: (typeof uses)[number]): boolean =>
    file.endsWith('.c') ||
    (/\/(catversion|relpath)\.h$/.test(file) && HARMLESS.some((pattern) => pattern.test(line))) ||
    /\.po$|\/README/.test(file);
  if (!ok || !uses.every(isKnown)) return;

  for (const { file } of uses.filter((use) => use.file.endsWith('.c'))) {
    await utimes(path.join(source, file), new Date(), new Date());
  }
  // Last, so that being killed before it costs time and nothing else.
  await utimes(header, status.atime, Math.floor(status.mtimeMs) / 1000);
}
