import * as z from 'zod';
import { InputError } from './errors';

const NAMED_SIZES: Record<string, number> = { small: 100_000, medium: 1_000_000, large: 10_000_000 };

export const settingName = z
  .string()
  .regex(/^[a-z_][a-z0-9_$]*(\.[a-z_][a-z0-9_$]*)*$/, 'not a setting name in lower case');
export const ioMethod = z.enum(['worker', 'io_uring', 'sync']);
export const cacheState = z.enum(['cold', 'warm']);
export const diskChoice = z.enum(['auto', 'dm-delay', 'fuse', 'local']);
export const size = z
  .string()
  .regex(/^(small|medium|large|[1-9]\d{0,11})$/, 'expected small, medium, large or a row count');
export const delayMs = z.number().min(0).max(1000);

function axis<T extends z.ZodType>(value: T): z.ZodOptional<z.ZodArray<T>> {
  return z.array(value).min(1).optional();
}

/** How to measure. Each list is an axis of the matrix; what is absent is left to the workload. */
export const conditionsSchema = z.strictObject({
  sizes: axis(size),
  ioMethods: axis(ioMethod),
  directIo: axis(z.boolean()),
  readDelaysMs: axis(delayMs),
  writeDelaysMs: axis(delayMs),
  caches: axis(cacheState),
  checksums: axis(z.boolean()),
  clients: axis(z.int().min(1).max(10_000)),
  settings: z.record(settingName, z.array(z.string()).min(1)).optional(),
  disk: diskChoice.optional(),
  readaheadKb: z.int().min(0).max(65_536).optional(),
  reps: z.int().min(1).max(100_000).optional(),
  timeLimitSeconds: z.number().positive().optional(),
  timeoutSeconds: z.number().positive().max(2_000_000).optional(),
  bandPercent: z.number().positive().max(100).optional(),
  mesonOptions: z.array(z.string().regex(/^-D[\w:.-]+=/, 'expected -Dname=value')).optional(),
  ownData: z.boolean().optional(),
  reach: z.boolean().optional(),
  profile: z.boolean().optional(),
});
export type Conditions = z.infer<typeof conditionsSchema>;
export type DiskChoice = z.infer<typeof diskChoice>;

export function rowsOf(sizeName: string): number {
  return NAMED_SIZES[sizeName] ?? Number(sizeName);
}

/** `over` wins wherever it says something. */
export function overrideConditions(under: Conditions, over: Conditions): Conditions {
  const given = Object.entries(over).filter(([, value]) => value !== undefined);
  const merged: Conditions = { ...under, ...Object.fromEntries(given) };
  if (under.settings && over.settings) merged.settings = { ...under.settings, ...over.settings };
  return merged;
}

/** Settings that the measurement depends on, with the way to change each, where there is one. */
const MANAGED_SETTINGS: Record<string, string> = {
  io_method: 'Use --io-method, or --patch-set for one side.',
  debug_io_direct: 'Use --direct-io or --buffered, or --patch-set for one side.',
  data_checksums: 'Use --checksums.',
};
const RESERVED_SETTINGS =
  /^(port|listen_addresses|unix_socket_.*|data_directory|(config|hba|ident)_file|track_counts|track_io_timing|restart_after_crash|logging_collector|log_destination|log_checkpoints)$/;

/** Splits `name=value`, for a setting of every side or of one. */
export function parseAssignment(text: string, scope: 'all sides' | 'one side'): [string, string] {
  const at = text.indexOf('=');
  const name = text.slice(0, Math.max(at, 0)).trim().toLowerCase();
  if (!settingName.safeParse(name).success) {
    throw new InputError(`"${text}" is not a setting. Write NAME=VALUE, such as work_mem=64MB.`);
  }
  checkSettable(name, scope);
  return [name, text.slice(at + 1).trim()];
}

export function checkSettable(name: string, scope: 'all sides' | 'one side'): void {
  if (RESERVED_SETTINGS.test(name)) {
    throw new InputError(`${name} cannot be set: Patchbench needs it to run and measure the server.`);
  }
  if (scope === 'all sides' && Object.hasOwn(MANAGED_SETTINGS, name)) {
    throw new InputError(`${name} has an option of its own. ${MANAGED_SETTINGS[name]}`);
  }
}
