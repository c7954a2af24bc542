/** A remedy names what the user has at hand: a flag or a command in the terminal, a setting or a button in the editor. */

const setting = (name: string): string => `the setting patchbench.${name}`;
const question = (which: string): string => `the ${which} question of "Benchmark With Options"`;

export const IN_EDITOR = {
  '--base': question('first'),
  '--workload': question('second'),
  '--profile': 'A profile',
  '--direct-io or --buffered': question('last'),
  '--io-method': setting('ioMethods'),
  '--size': setting('sizes'),
  '--var': 'a "@vary" line in the file',
  '--disk': setting('disk'),
  '--disk local': `"local" for ${setting('disk')}`,
  '--disk fuse': `"fuse" for ${setting('disk')}`,
  '--duration': setting('durationsSeconds'),
  '--time-limit': setting('timeLimitSeconds'),
  '--timeout': setting('timeoutSeconds'),
  '--instructions': setting('instructions'),
  '--no-layouts': `${setting('layouts')} turned off`,
  '--sampling fresh': `"fresh" for ${setting('sampling')}`,
  '--no-sandbox': `${setting('sandbox')} turned off`,
  '--meson-option': setting('mesonOptions'),
  '--checksums': '"checksums" in a recipe',
  '--patch-set': `that side's "settings" in a recipe`,
  '--versions': question('last'),
  '--repo': '"File: Open Folder"',
  PATCHBENCH_CACHE_GB: setting('cacheGigabytes'),
  PATCHBENCH_HOME: setting('home'),
  '"patchbench doctor"': '"Check Set-up"',
  '"patchbench clean"': '"Take Down the Disk"',
  '"patchbench clean --caches"': '"Empty the Caches"',
  '"patchbench resume"': '"patchbench resume" in a terminal',
  '"patchbench list"': 'The Runs view',
  '"patchbench workloads"': question('second'),
  '"patchbench workloads FILE"': '"Open workload"',
  '"patchbench run --recipe"': '"Run a Recipe"',
  '"patchbench import"': '"Import a Run"',
  '--disk-profile': setting('diskProfiles'),
};

let isEditor = false;

/** For the whole process, which serves one front end. */
export function nameEditorControls(): void {
  isEditor = true;
}

export function control(inTerminal: keyof typeof IN_EDITOR): string {
  return isEditor ? IN_EDITOR[inTerminal] : inTerminal;
}
