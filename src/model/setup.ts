import * as z from 'zod';

/** A workload's @setup, as far as can be told without running it. */
export interface Setup {
  /** For psql, with empty lines for the other sections, so that its line numbers are the file's. */
  script: string;
  /** The lines that may run a shell command, whose failure psql would pass over. */
  shellLines: number[];
  /** It reads or writes something besides its cluster, so its result cannot be cached by its text. */
  usesOutside: boolean;
  /** Its LOAD statements. */
  loads: string[];
  /** Those that it creates, if any. */
  databases?: string[];
  /** The settings with a dot that it sets, which the server does not list. */
  customSettings: string[];
  /** The psql variables that the other sections refer to. */
  wantedVariables: string[];
  /** Those of the case that it is given. */
  variables?: Record<string, string>;
}

/** What @setup left in its session. Each measured session begins with it. */
export const sessionStateSchema = z.object({
  variables: z.record(z.string(), z.string()),
  /** LOAD, SET and PREPARE. */
  statements: z.array(z.string()),
});
export type SessionState = z.infer<typeof sessionStateSchema>;
