import type { Entry } from './commitfest';
import type { Options } from './options';
import type { WorkloadSource } from './plan';
import type { Recipe } from './recipe';
import type { Settings } from './settings';
import type { Sweep } from './sweep';

/** What the user asked for, before anything is looked up. */
export interface Request {
  repo: string;
  /** With no patches, revision, further sides or recipe, the working tree is measured. */
  patches?: string[];
  /** In place of patches, whichever of our examples fits the base. */
  example?: boolean;
  rev?: string;
  /** The number of a CommitFest entry, or its URL. Its cfbot branch takes the place of `rev`. */
  commitfest?: string | Entry;
  base?: string;
  eachCommit?: boolean;
  /** Make a side of each version that `patches` hold. */
  versions?: boolean;
  /** Look between `base` and `rev` for the commit that made the difference. */
  bisect?: boolean;
  /** The base against itself, to show the machine's noise. */
  noise?: boolean;
  /** Applied to every side, the base too. */
  commonPatches?: string[];
  patchSettings?: Settings;
  /** The patch's settings that have several values, each of which makes a side. */
  patchSweep?: Sweep;
  extraSides?: ExtraSide[];
  recipe?: Recipe;
  /** Names, paths of .sql files, or the workloads themselves. */
  workloads?: (string | WorkloadSource)[];
  /** `workloads` were picked from what a search found, so what that search met counts too. */
  isPicked?: boolean;
  /** Choose workloads for this changed function alone. */
  focus?: string;
  hunt?: boolean;
  /** Compare query plans, and measure only what that finds. */
  plans?: boolean;
  conditions: Options;
  workRoot?: string;
  shard?: { index: number; count: number };
}

/** With neither patches nor a revision, it is the base's tree. */
export interface ExtraSide {
  name: string;
  patches: string[];
  rev?: string;
  settings: Settings;
}
