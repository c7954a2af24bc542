import { Command, InvalidArgumentError, Option as Flag } from '@commander-js/extra-typings';
import { partition } from 'es-toolkit';
import { InputError, messageOf } from '../model/errors';
import { helpOf, OPTION_LIST, type Options } from '../model/options';
import type { ExtraSide, Request } from '../model/request';
import { parseAssignment, type Settings } from '../model/settings';
import { readValues, type Sweep } from '../model/sweep';
import { pairCount, size, splitList } from '../model/values';
import { readRecipe } from '../store/exchange';

/** Commander then puts the flag's name in front of the message. */
export function parser<T>(read: (text: string, earlier?: T) => T): (text: string, earlier?: T) => T {
  return (text, earlier) => {
    try {
      return read(text, earlier);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };
}

/** A command with the flags that say what to measure, and the way to read them once it has been parsed. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- its type is made from its flags
export function commandWithRunOptions(
  name: string,
  { hasOwnSides = false, usualWorkloads = 'the few that are found to run the patch' } = {},
) {
  const workloads = parser((text, earlier: string[] = []) => [...earlier, ...splitList(text)]);
  const command = new Command(name)
    .optionsGroup('Sides and workloads:')
    .option('--repo <DIR>', 'the PostgreSQL checkout', '.')
    .option(
      '--base <REV>',
      'default: HEAD for patch files, else the merge base with upstream, master or a release',
    )
    .option('--rev <REV>', 'measure this revision rather than the working tree')
    .option('--example', 'measure an example patch that fits the base')
    .option('--each-commit', 'make a side of each commit or patch of the series')
    .option('--versions', 'make a side of each version in the folder, mailbox or files')
    .option(
      '--patch-set <NAME=LIST>',
      'a setting for the patch alone; each of several values makes a side',
      parser(patchValues),
    )
    .option(
      '--side <NAME=SPEC>',
      'a further side; SPEC is a patch, rev:REV or set:NAME=VALUE',
      parser(extraSide),
    )
    .option(
      '--common-patch <FILE>',
      'a patch for every side, the base too, such as a test harness',
      (file, earlier: string[] = []) => [...earlier, file],
    )
    .option('--noise', "measure the base against itself, to show the machine's noise")
    .option('--baseline', 'accepted, and always so')
    .option(
      '--workload <LIST>',
      `names, or .sql files with or without markers${hasOwnSides ? '' : `; default: ${usualWorkloads}`}`,
      workloads,
    )
    .option('--test <LIST>', 'the same as --workload', workloads)
    .option('--recipe <FILE>', 'repeat the run in a recipe; other options override it')
    .option('--shard <K/N>', 'measure only the Kth of N parts of the matrix', parser(shard));

  if (hasOwnSides) {
    const ofSides = command.options.filter((flag) => !['repo', 'workload', 'test'].includes(flag.name()));
    for (const flag of ofSides) {
      flag.hideHelp();
      command.on(`option:${flag.name()}`, () => {
        throw new InputError(`${name} chooses its sides itself. Leave out --${flag.name()}.`);
      });
    }
  }

  const given: Record<string, unknown> = {};
  for (const option of OPTION_LIST) {
    command.optionsGroup(`${option.group}:`);
    for (const each of option.flags) {
      const flag = new Flag(each.usage, each.help ?? helpOf(option));
      const take = (text = ''): unknown => (given[option.name] = each.read(text, given[option.name]));
      if (flag.required) flag.argParser(parser(take));
      else command.on(`option:${flag.name()}`, take);
      command.addOption(flag);
    }
  }
  command.optionsGroup('Output:');

  /** Also says what it took from the environment, so that no setting is hidden. */
  async function readRequest(
    patches: string[],
    env: NodeJS.ProcessEnv,
  ): Promise<{ request: Request; notes: string[] }> {
    const notes: string[] = [];
    function fromEnvironment<T>(variable: string, read: (text: string) => T): T | undefined {
      const text = env[variable]?.trim();
      if (!text) return undefined;
      notes.push(`${variable}=${text} was taken from the environment.`);
      try {
        return read(text);
      } catch (error) {
        throw new InputError(`${variable} in the environment cannot be used: ${messageOf(error)}`);
      }
    }
    const conditions: Options = { ...given };
    conditions.sizes ??= fromEnvironment('SIZES', (text) =>
      splitList(text.replace(/\s+/g, ',')).map(size.read),
    );
    if (!conditions.timeLimitSeconds) conditions.reps ??= fromEnvironment('REPS', pairCount.read);
    const { repo, rev, base, example, eachCommit, noise, patchSet, side, recipe, workload, test, shard } =
      command.opts();
    const asksForOurDisk =
      conditions.disk === 'fuse' || conditions.disk === 'dm-delay' || conditions.diskProfiles;
    const request: Request = {
      ...{ repo, patches, rev, base, example, eachCommit, noise, conditions, shard },
      commonPatches: command.opts().commonPatch,
      versions: command.opts().versions,
      ...splitSweep(patchSet),
      extraSides: side,
      recipe: recipe ? await readRecipe(recipe) : undefined,
      workloads: (workload ?? test) && [...(workload ?? []), ...(test ?? [])],
      workRoot: asksForOurDisk ? undefined : fromEnvironment('WORKROOT', String),
    };
    return { request, notes };
  }
  return { command, readRequest };
}

function shard(text: string): NonNullable<Request['shard']> {
  const [index = 0, count = 0] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InputError('Write K/N, with K from 1 to N.');
}

function patchValues(text: string, earlier: Sweep = {}): Sweep {
  const [name, values] = parseAssignment(text, 'one side');
  return { ...earlier, [name]: readValues(name, values) };
}

function splitSweep(given: Sweep = {}): Pick<Request, 'patchSettings' | 'patchSweep'> {
  const [swept, fixed] = partition(Object.entries(given), ([, values]) => values.length > 1);
  return {
    patchSettings:
      fixed.length > 0 ? Object.fromEntries(fixed.map(([name, [value = '']]) => [name, value])) : undefined,
    patchSweep: swept.length > 0 ? Object.fromEntries(swept) : undefined,
  };
}

function sideSetting(text: string, earlier: Settings = {}): Settings {
  const [name, value] = parseAssignment(text, 'one side');
  return { ...earlier, [name]: value };
}

/** NAME=PATH, NAME=rev:REV or NAME=set:SETTING=VALUE. Options with one name add up to one side. */
function extraSide(text: string, earlier: ExtraSide[] = []): ExtraSide[] {
  const [, name, kind, value] = /^([^=]+)=(?:(rev|set):)?(.+)$/s.exec(text) ?? [];
  if (!name || !value) throw new InputError('Write NAME=PATCH, NAME=rev:REV or NAME=set:SETTING=VALUE.');
  const side = earlier.find((each) => each.name === name) ?? { name, patches: [], settings: {} };
  if (kind === 'rev') side.rev = value;
  else if (kind === 'set') side.settings = sideSetting(value, side.settings);
  else side.patches.push(value);
  return earlier.includes(side) ? earlier : [...earlier, side];
}

export const movedFlag = new Flag('--repo <DIR>', 'the checkout, if it is no longer where the run was made');
