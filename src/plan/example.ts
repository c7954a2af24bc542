import { readFile } from 'node:fs/promises';
import { readObjects, type Repository } from '../git/repository';
import { requireCommit } from '../git/revisions';
import { applyDiff } from '../git/trees';
import { InputError } from '../model/errors';
import { packageFile } from '../system/paths';

/** Each with what it needs of read_stream.h, since a patch can apply and yet not compile. */
const EXAMPLES = [
  { name: 'pgstatindex.patch', needs: 'READ_STREAM_USE_BATCHING' },
  { name: 'pgstattuple_index.patch', needs: 'READ_STREAM_FULL' },
];

/** The path of the first example patch that fits the base. */
export async function chooseExample(repo: Repository, base = 'HEAD'): Promise<string | undefined> {
  const { tree } = await requireCommit(repo.user, base);
  const [header] = await readObjects(repo, [`${tree}:src/include/storage/read_stream.h`]);
  for (const { name } of EXAMPLES.filter(({ needs }) => header?.includes(needs))) {
    const file = packageFile('examples', name);
    try {
      await applyDiff(repo, tree, name, await readFile(file));
      return file;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
  return undefined;
}
