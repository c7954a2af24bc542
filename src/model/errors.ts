import type { core, ZodError } from 'zod';

/** What the user gave us cannot be used. The message names the cause and the remedy. */
export class InputError extends Error {}

/** The input was fine, but the job could not be done. */
export class RunError extends Error {}

/** A server crashed, hung or raised an error, where the cause may be its own code. */
export class Fault extends RunError {
  constructor(
    message: string,
    readonly kind: 'crash' | 'hang' | 'error',
    readonly statement?: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

export function describeIssues(error: ZodError): string {
  return withinUnions(error.issues)
    .slice(0, 3)
    .map((issue) => (issue.path.length > 0 ? `${issue.path.join('.')}: ${issue.message}` : issue.message))
    .join('; ');
}

/** Of a value that fits no member of a union, what is wrong with it as the member that it is nearest to. */
export function withinUnions(issues: readonly core.$ZodIssue[]): core.$ZodIssue[] {
  return issues.flatMap((issue) => {
    if (issue.code !== 'invalid_union') return issue;
    const [nearest] = issue.errors
      .filter((member) => member.some(({ path, code }) => path.length > 0 || code !== 'invalid_type'))
      .sort((a, b) => depthOf(b) - depthOf(a) || a.length - b.length);
    if (!nearest) return issue;
    return withinUnions(nearest).map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] }));
  });
}

function depthOf(issues: readonly core.$ZodIssue[]): number {
  return issues.reduce((depth, { path }) => Math.max(depth, path.length), 0);
}

export function cannotResume(change: string): InputError {
  return new InputError(
    `This run cannot go on: ${change}. Its samples are kept. Start a new run, from its recipe if you like.`,
  );
}

/** The disk is about to be full, which is no fault of a side's. */
export class OutOfRoom extends RunError {}
