/** The editor's settings, checked as they are read. Anything past this file can trust them. */
import { access } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isString } from 'es-toolkit';
import * as vscode from 'vscode';
import * as z from 'zod';
import { unique } from '../model/collections';
import { NO_PROFILE } from '../model/disk-profile';
import { hasCode, InputError, messageOf } from '../model/errors';
import { OPTION_LIST, type Options } from '../model/options';
import { readSetting } from '../model/read-setting';
import { readProfile } from '../plan/disk-choice';
import { DEFAULT_CACHE_GB } from '../run/services';
import { findHome, type Home } from '../system/paths';
import { checkouts } from './checkouts';
import { doubtSettings } from './setting-doubts';

export class SettingError extends InputError {
  readonly setting: string;

  constructor(name: string, problem: string, scope?: vscode.Uri) {
    super(`The setting patchbench.${name} cannot be ${JSON.stringify(rawSetting(name, scope))}. ${problem}`);
    this.setting = `patchbench.${name}`;
  }
}

const flag = z.boolean('It must be true or false, without quotes.');
const gigabytes = 'It must be a number of gigabytes, such as 20.';
const hosts = 'It must be a list of names as you would give them to ssh, such as ["big"].';

/** Those that are no option of a run. */
const OWN = {
  home: z
    .string('It must be the path of a folder.')
    .regex(/^(~?\/|~?$)/, 'It must be a full path.')
    .default(''),
  cacheGigabytes: z.number(gigabytes).min(0, gigabytes).default(DEFAULT_CACHE_GB),
  elevation: z.enum(['sudo', 'pkexec'], 'It must be "sudo" or "pkexec".').default('sudo'),
  hosts: z
    .array(z.string(hosts).regex(/^[^-\s]\S*$/, hosts), hosts)
    .transform(unique)
    .default([]),
  sandbox: flag.default(true),
  'codeLens.enabled': flag.default(true),
  'codeLens.loopHints': flag.default(false),
};
type Own = typeof OWN;

function rawSetting(name: string, scope?: vscode.Uri): unknown {
  return vscode.workspace.getConfiguration('patchbench', scope).get(name) ?? undefined;
}

export function setting<Name extends keyof Own>(name: Name, scope?: vscode.Uri): z.infer<Own[Name]> {
  const { data, error } = OWN[name].safeParse(rawSetting(name, scope));
  if (error) throw new SettingError(name, error.issues[0]?.message ?? '', scope);
  return data as z.infer<Own[Name]>;
}

export function configuredHomeFolder(): string | undefined {
  return setting('home').replace(/^~(?=\/|$)/, homedir()) || process.env.PATCHBENCH_HOME;
}

export function configuredHome(): Home {
  return findHome(configuredHomeFolder());
}

/** What the user has set, and nothing for a setting that is at its default. */
export function configuredOptions(scope?: vscode.Uri): Options {
  const entries = OPTION_LIST.filter(({ isSetting }) => isSetting).map((option): [string, unknown] => {
    const given = rawSetting(option.name, scope);
    try {
      return [option.name, readSetting(option, given)];
    } catch (error) {
      throw new SettingError(option.name, messageOf(error), scope);
    }
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Throws for the first that is at fault. */
export async function checkSettings(scope?: vscode.Uri): Promise<void> {
  for (const name of Object.keys(OWN)) setting(name as keyof Own, scope);
  const trouble = await access(configuredHome().runs).catch((error: unknown) => error);
  if (setting('home') && hasCode(trouble, 'ENOTDIR')) {
    throw new SettingError('home', 'It must be a folder, and is a file or lies under one.');
  }
  for (const profile of configuredOptions(scope).diskProfiles?.filter(isString) ?? []) {
    if (profile === NO_PROFILE) continue;
    await readProfile(profile).catch((problem: unknown) => {
      throw new SettingError('diskProfiles', messageOf(problem), scope);
    });
  }
}

/** For settings that have just been made: also throws for one that is only doubtful, which holds up no run. */
export async function reviewSettings(): Promise<void> {
  const scope = checkouts()[0]?.uri;
  await checkSettings(scope);
  // Git stays out of an untrusted workspace.
  if (!vscode.workspace.isTrusted) return;
  const doubt = await doubtSettings(configuredOptions(scope), scope?.fsPath);
  if (doubt) throw new SettingError(...doubt, scope);
}
