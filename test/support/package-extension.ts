import { rmSync } from 'node:fs';
import { execa } from 'execa';
import { ROOT, VSIX } from './places';

/** The .vsix that every editor test installs. */
export default async function packageExtension() {
  await execa('scripts/package.sh', ['--out', VSIX], { cwd: ROOT });
  return () => rmSync(VSIX);
}
