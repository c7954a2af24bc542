import type * as z from 'zod';
import { describeIssues, InputError, messageOf } from '../model/errors';
import { factSchema, FORMAT_VERSION, headerSchema, type Entry, type Run, type Status } from '../model/run';
import { sampleSchema } from '../model/sample';
import { isAlive } from '../system/procfs';

export const TORN_NOTE = 'The last record was cut short by an interruption, and was dropped.';

/** Parses a JSON file of ours that carries a version, or says why it cannot be used. */
export function parseVersioned<T>(
  text: string,
  file: string,
  schema: z.ZodType<T>,
  field: string,
  known: number,
): T {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new InputError(`${file} is damaged, or is not JSON: ${messageOf(error)}. It was left as it is.`);
  }
  const version: unknown = json && typeof json === 'object' ? Reflect.get(json, field) : undefined;
  if (typeof version === 'number' && version > known) {
    throw new InputError(
      `${file} has ${field} ${version}, from a newer Patchbench. Upgrade to open it. It was left as it is.`,
    );
  }
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  throw new InputError(
    `${file} is damaged, or is another kind of file: ${describeIssues(parsed.error)}. It was left as it is.`,
  );
}

/** `soundBytes` is the length of the journal without a torn last record. */
export function parseRun(header: string, journal: Buffer, folder: string): { run: Run; soundBytes: number } {
  const run: Run = {
    ...parseVersioned(header, `${folder}/run.json`, headerSchema, 'formatVersion', FORMAT_VERSION),
    status: 'interrupted',
    facts: [],
    samples: [],
  };
  let soundBytes = 0;
  for (let number = 1, end; (end = journal.indexOf('\n', soundBytes)) >= 0; number++) {
    const line = journal.toString('utf8', soundBytes, end);
    // A power cut can leave zeros where the start of the last record should be.
    if (end === journal.length - 1 && line.includes('\0')) break;
    try {
      if (line.trim()) addEntry(run, parseEntry(line));
    } catch {
      throw new InputError(
        `Line ${number} of ${folder}/journal.jsonl is damaged. It was left as it is; remove that line to open the rest.`,
      );
    }
    soundBytes = end + 1;
  }
  run.status = statusOf(run);
  // While the run is live, its last record may just be on its way.
  if (soundBytes < journal.length && run.status !== 'running') {
    run.facts.push({ type: 'note', message: TORN_NOTE });
  }
  return { run, soundBytes };
}

export function addEntry(run: Run, entry: Entry): void {
  if (entry.type === 'sample') run.samples.push(sampleSchema.parse(entry));
  else run.facts.push(entry);
}

export function statusOf(run: Run): Status {
  const last = run.facts.findLast((fact) => fact.type === 'start' || fact.type === 'end');
  if (last?.type === 'end') return last.status;
  return last && isAlive(last.process) ? 'running' : 'interrupted';
}

function parseEntry(line: string): Entry {
  const json = JSON.parse(line) as Entry;
  return json.type === 'sample' ? json : factSchema.parse(json);
}
