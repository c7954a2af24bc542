import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { letRead } from '../system/account';
import { remove } from '../system/files';
import { runCommand } from '../system/processes';
import { confine } from '../system/sandbox';
import { SOURCE_PREFIX, type Compiled } from './build-folder';

/** The macros that are defined when the server's build has read `text` in place of `file`. Nothing if that fails. */
export async function macrosAfter(
  { buildFolder, compiled, sandbox }: Compiled,
  cc: string,
  file: string,
  text: string,
): Promise<string | undefined> {
  const isHeader = file.endsWith('.h');
  const uses = compiled.filter((each) => each.file === (isHeader ? 'src/backend/tcop/postgres.c' : file));
  const use = uses.find(({ flags }) => !flags.includes('-DFRONTEND')) ?? uses[0];
  if (!use) return undefined;

  // It comes first on the include path, because postgres.h may itself include the header.
  const overlay = path.join(buildFolder, '..', 'overlay');
  const name = file.replace(/^src\/include\//, '');
  await mkdir(path.dirname(path.join(overlay, name)), { recursive: true });
  try {
    await writeFile(path.join(overlay, name), text);
    await letRead(sandbox?.account, overlay);
    const flags = [`-I${overlay}`, `-I${SOURCE_PREFIX}${path.dirname(file)}`, ...use.preprocessorFlags];
    const { ok, output } = await runCommand(
      confine(
        { argv: [...cc.split(/\s+/), ...flags, '-w', '-E', '-dM', '-xc', '-'], cwd: buildFolder },
        { sandbox },
      ),
      { input: `${isHeader ? '#include <postgres.h>\n' : ''}#include <${name}>\n` },
    );
    return ok ? output : undefined;
  } finally {
    await remove(overlay);
  }
}
