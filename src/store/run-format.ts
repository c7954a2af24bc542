import type * as z from 'zod';
import { describeIssues, InputError, messageOf } from '../model/errors';
import { plural } from '../model/format';
import { factSchema, FORMAT_VERSION, headerSchema, type Entry, type Run, type Status } from '../model/run';
import { sampleSchema } from '../model/sample';
import { isAlive } from '../system/procfs';

export const TORN_NOTE = 'The last record was cut short by an interruption, and was dropped.';

const RECORD_TYPES = ['sample', ...factSchema.options.map(({ shape }) => shape.type.value)];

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
  const damaged: number[] = [];
  for (let number = 1, end; (end = journal.indexOf('\n', soundBytes)) >= 0; number++) {
    const line = journal.toString('utf8', soundBytes, end);
    soundBytes = end + 1;
    if (!line.trim() || addRecord(run, line, folder)) continue;
    damaged.push(number);
    // Two writers at once, or a power cut, leave whole records among zeros and the stumps of others.
    for (const piece of line.split(/\0+|(?=\{"type":")/)) addRecord(run, piece, folder);
  }
  if (damaged.length > 0) {
    const message = `The journal is damaged in ${plural(damaged.length, 'line')}, from line ${damaged[0]}. Every whole record is used; samples may have been lost.`;
    run.facts.push({ type: 'note', message });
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

/** False if the text is no whole record. */
function addRecord(run: Run, text: string, folder: string): boolean {
  let type: unknown;
  try {
    const json = JSON.parse(text) as Entry;
    ({ type } = json);
    addEntry(run, json.type === 'sample' ? json : factSchema.parse(json));
    return true;
  } catch {
    if (typeof type !== 'string' || RECORD_TYPES.includes(type)) return false;
    throw new InputError(
      `${folder}/journal.jsonl has a record of type "${type}", which may be from a newer Patchbench. Upgrade to open it. It was left as it is.`,
    );
  }
}
