/** What a front end and an engine process can ask of each other. */
import type { RootCommand } from '../disk/helper-session';
import type { Plan } from '../model/plan';
import type { Search } from '../model/suggestion';
import type { Planned } from '../plan/plan';
import type { Conducted, Resumption } from '../run/record';
import type { Services } from '../run/services';

/** What takes the engine long. */
export interface Calls {
  start: (planned: Planned) => Promise<Conducted>;
  resume: (id: string, how: Resumption) => Promise<Conducted>;
  suggest: (plan: Plan) => Promise<Search>;
}

export type Call<Name extends keyof Calls = keyof Calls> = { name: Name; args: Parameters<Calls[Name]> };

export interface Engine {
  conduct(call: Call, place: Pick<Services, 'home' | 'cacheCapBytes' | 'sandbox'>): Promise<unknown>;
  abort(): void;
}

export interface FrontEnd extends Pick<Services, 'emit' | 'runStep'> {
  settle(): Promise<void> | undefined;
  /** Joins the root process to `HELPER_FD`. A run starts at most one. */
  launchAsRoot(command: RootCommand): Promise<void>;
  rootEnded(): Promise<string> | undefined;
  cancelRoot(): void;
}

export const HELPER_FD = 4;

/** A build or a password may take any time. */
export const NO_TIMEOUT = -1;
