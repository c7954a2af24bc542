/** What a front end and an engine process can ask of each other. */
import type { RootCommand } from '../disk/helper-session';
import type { BuildStep } from '../meson/build-folder';
import type { Plan } from '../model/plan';
import type { Search } from '../model/suggestion';
import type { Planned } from '../plan/plan';
import type { Conducted, Resumption } from '../run/record';
import type { Services } from '../run/services';
import type { Outcome } from '../system/processes';

/** What takes the engine long. */
export interface Calls {
  start: (planned: Planned, hosts?: string[]) => Promise<Conducted>;
  resume: (id: string, how: Resumption) => Promise<Conducted>;
  suggest: (plan: Plan) => Promise<Search>;
}

export type Call<Name extends keyof Calls = keyof Calls> = { name: Name; args: Parameters<Calls[Name]> };

export interface Place extends Pick<Services, 'home' | 'cacheCapBytes' | 'sandbox'> {
  /** With it, the engine starts the root process itself, which then outlasts the front end. See `spawnAsRoot`. */
  elevator?: string[];
}

export interface Engine {
  conduct(call: Call, place: Place): Promise<unknown>;
  abort(): void;
  /** As when the front end is gone: a search ends, and so does a run that needs its root process. */
  goOnAlone(): void;
}

export interface FrontEnd extends Pick<Services, 'emit'> {
  settle(): Promise<void> | undefined;
  beginStep(key: number, step: BuildStep): void;
  writeStep(key: number, text: string): void;
  endStep(key: number, outcome: Outcome): Promise<void>;
  explainRoot(command: RootCommand): void;
  /** Joins the root process to `HELPER_FD`. A run starts at most one. */
  launchAsRoot(command: RootCommand): Promise<void>;
  rootEnded(): Promise<string> | undefined;
  cancelRoot(): void;
}

export const HELPER_FD = 4;

/** A build or a password may take any time. */
export const NO_TIMEOUT = -1;
