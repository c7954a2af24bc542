/** What a front end and an engine process can ask of each other. */
import type { RootCommand } from '../disk/helper-session';
import type { Plan } from '../model/plan';
import type { Request } from '../model/request';
import type { Search } from '../model/suggestion';
import type { Planned } from '../plan/plan';
import type { Services } from '../run/services';
import type { Conducted, Resumption } from '../run/record';

/** The engine's long jobs. */
export interface Jobs {
  start: (planned: Planned) => Promise<Conducted>;
  resume: (id: string, how: Resumption) => Promise<Conducted>;
  suggest: (plan: Plan, request: Request) => Promise<Search>;
  hunt: (request: Request, plan: Plan) => Promise<Request>;
}

export type WorkerJob<Name extends keyof Jobs = keyof Jobs> = { name: Name; args: Parameters<Jobs[Name]> };

export interface Engine {
  conduct(job: WorkerJob, place: Pick<Services, 'home' | 'cacheCapBytes' | 'sandbox'>): Promise<unknown>;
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
