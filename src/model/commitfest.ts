/** An entry of the CommitFest app, and what a sweep of many keeps of each. */
import * as z from 'zod';
import { InputError } from './errors';
import { OUTCOMES } from './outcome';
import { objectId } from './plan';

/** Its cfbot branch, as it was fetched. */
export const entrySchema = z.object({
  number: z.int(),
  /** The merge that ends the branch, and that merge's first parent. */
  tip: objectId,
  base: objectId,
  subject: z.string(),
  /** In seconds since the epoch. */
  madeAt: z.number(),
  baseAt: z.number(),
});
export type Entry = z.infer<typeof entrySchema>;

/** From a number, a branch's name, or the URL of an entry in today's form or the older one with its CommitFest. */
export function entryNumber(text: string): number {
  const forms = [
    /^(?:#|cf[/ -]?)?(\d{1,7})$/i,
    /^(?:https?:\/\/)?[^/]+\/(?:patch|\d+)\/(\d{1,7})\/?(?:[?#].*)?$/i,
  ];
  const number = Number(forms.map((form) => form.exec(text.trim())?.[1]).find(Boolean));
  if (number > 0) return number;
  throw new InputError(
    `"${text}" is not a CommitFest entry. Give its number, or its URL, which ends in /patch/NUMBER/.`,
  );
}

/** What can keep an entry from having an outcome. After `failed`, the next sweep tries it again. */
export const OBSTACLES = [
  'does-not-build',
  'does-not-apply',
  'failed',
  'no-branch',
  'nothing-to-measure',
] as const;

export const rowSchema = z.object({
  entry: z.int(),
  subject: z.string(),
  outcome: z.enum([...OUTCOMES, ...OBSTACLES]),
  /** In a sentence or two. */
  reason: z.string(),
  /** How many times worse the worst case is. */
  loss: z.number().optional(),
  reproducer: z.string().optional(),
  /** The review, then the run that was to confirm its loss. */
  runIds: z.array(z.string()),
  base: z.string().optional(),
  reviewedAt: z.string(),
});
export type Row = z.infer<typeof rowSchema>;
