import type * as z from 'zod';
import { control } from '../model/controls';
import { describeIssues, InputError, messageOf, withinUnions } from '../model/errors';
import { plural } from '../model/format';
import {
  factSchema,
  FORMAT_VERSION,
  headerSchema,
  replanSchema,
  type Entry,
  type Run,
  type Status,
} from '../model/run';
import { sampleSchema } from '../model/sample';

export const TORN_NOTE = 'The last record was cut short by an interruption, and was dropped.';

/** Our files, by the field that holds their version. */
const KINDS = {
  formatVersion: ['a run', '"patchbench import"'],
  recipeVersion: ['a recipe', '"patchbench run --recipe"'],
  profileVersion: ['a disk profile', '--disk-profile'],
} as const;

/** A release may add fields, choices and kinds of record, and keep the version. */
function isOnlyUnknown({ issues }: z.ZodError): boolean {
  return withinUnions(issues).every(
    (issue) =>
      issue.code === 'unrecognized_keys' ||
      ((issue.code === 'invalid_value' || issue.code === 'invalid_union') &&
        issue.input !== undefined &&
        issue.input !== null),
  );
}

function perhapsNewer(file: string, what: string): InputError {
  return new InputError(
    `${file} has something that this Patchbench does not know (${what}), and may be from a newer one. Upgrade to open it, or correct it if it was edited. It was left as it is.`,
  );
}

/** Parses a JSON file of ours that carries a version, or says why it cannot be used. */
export function parseVersioned<T>(
  text: string,
  file: string,
  schema: z.ZodType<T>,
  field: keyof typeof KINDS,
  known: number,
): T {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    // The parser quotes the text, line breaks and all.
    const cause = messageOf(error).replace(/[\s\p{Cc}]+/gu, ' ');
    throw new InputError(`${file} is damaged, or is not JSON: ${cause}. It was left as it is.`);
  }
  const version: unknown = json && typeof json === 'object' ? Reflect.get(json, field) : undefined;
  if (typeof version === 'number' && version > known) {
    throw new InputError(
      `${file} has ${field} ${version}, from a newer Patchbench. Upgrade to open it. It was left as it is.`,
    );
  }
  const parsed = schema.safeParse(json, { reportInput: true });
  if (parsed.success) return parsed.data;
  const other = version === undefined && Object.entries(KINDS).find(([name]) => name in Object(json));
  if (other) {
    const [kind, opener] = other[1];
    throw new InputError(`${file} is ${kind}, not ${KINDS[field][0]}. It is for ${control(opener)}.`);
  }
  if (version === known && isOnlyUnknown(parsed.error)) {
    throw perhapsNewer(file, describeIssues(parsed.error));
  }
  throw new InputError(
    `${file} is damaged, or is another kind of file: ${describeIssues(parsed.error)}. It was left as it is.`,
  );
}

/** `soundBytes` is the length of the journal without a torn last record. */
export function parseRun(
  header: string,
  journal: Buffer,
  folder: string,
  isLive = false,
): { run: Run; soundBytes: number } {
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
  run.status = statusOf(run, isLive);
  // While the run is live, its last record may just be on its way.
  if (soundBytes < journal.length && run.status !== 'running') {
    run.facts.push({ type: 'note', message: TORN_NOTE });
  }
  return { run, soundBytes };
}

export function addEntry(run: Run, entry: Entry): void {
  if (entry.type === 'sample') run.samples.push(sampleSchema.parse(entry));
  else if (entry.type === 'plan') run.plan = { ...entry.plan, sides: run.plan.sides };
  else run.facts.push(entry);
}

/** `isLive` if its journal has a writer. */
export function statusOf(run: Run, isLive: boolean): Status {
  const last = run.facts.findLast((fact) => fact.type === 'start' || fact.type === 'end');
  if (last?.type === 'end') return last.status;
  return last && isLive ? 'running' : 'interrupted';
}

/** False if the text is no whole record. */
function addRecord(run: Run, text: string, folder: string): boolean {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return false;
  }
  const type: unknown = Reflect.get(Object(json), 'type');
  const schema = type === 'sample' ? sampleSchema : type === 'plan' ? replanSchema : factSchema;
  const parsed = schema.safeParse(json, { reportInput: true });
  if (parsed.data && 'type' in parsed.data) addEntry(run, parsed.data);
  else if (parsed.data) run.samples.push(parsed.data);
  else if (typeof type === 'string' && isOnlyUnknown(parsed.error)) {
    throw perhapsNewer(`${folder}/journal.jsonl`, `in a record of type "${type}"`);
  }
  return parsed.success;
}
