import { mkdir, rename } from 'node:fs/promises';
import path from 'node:path';
import { exists, hashFiles } from '../system/files';
import { packageFile, type Home } from '../system/paths';
import { requireSuccess } from '../system/processes';

export type PageCache = (action: 'drop' | 'load', folder: string) => Promise<unknown>;

/** Node has no posix_fadvise, and dd would need a process for each of a thousand files. */
export async function pageCacheTool(home: Home): Promise<PageCache> {
  const source = packageFile('src/disk/page-cache.c');
  const tool = path.join(home.cache, 'tools', `page-cache-${(await hashFiles([source])).slice(0, 16)}`);
  if (!(await exists(tool))) {
    await mkdir(path.dirname(tool), { recursive: true });
    await requireSuccess({ argv: ['cc', '-O2', '-o', `${tool}.partial`, source] });
    await requireSuccess({ argv: ['sync', `${tool}.partial`] });
    await rename(`${tool}.partial`, tool);
  }
  return (action, folder) => requireSuccess({ argv: [tool, action, folder] });
}
