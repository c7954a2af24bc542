import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll } from 'vitest';

/** Gives a maker of folders that go when the test file ends. Call it at the top of the file. */
export function temporaryFolders() {
  const made = [];
  afterAll(() => made.forEach((folder) => rmSync(folder, { recursive: true, force: true })));
  return (files = {}, parent = '/var/tmp') => {
    const folder = mkdtempSync(`${parent}/pbtest-`);
    chmodSync(folder, 0o755);
    made.push(folder);
    writeFiles(folder, files);
    return folder;
  };
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    if (content === null) rmSync(file);
    else writeFileSync(file, content);
  }
}
