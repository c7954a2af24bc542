import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { findReadSites, type CallSite } from '../c-source/outline';
import { gitIn } from './repository';

/** Every call in the working tree that begins a read stream. */
export async function findStreamCallers(root: string): Promise<(CallSite & { file: string })[]> {
  const grep = ['grep', '--untracked', '--no-color', '-lzF', 'read_stream_begin_', '--', '*.c'];
  const files = (await gitIn(root).attempt(grep)).stdout.split('\0').filter(Boolean);
  const callers = [];
  for (const file of files) {
    const { streamCalls } = await findReadSites(await readFile(path.join(root, file), 'utf8'));
    callers.push(...streamCalls.map((site) => ({ file, ...site })));
  }
  return callers;
}
