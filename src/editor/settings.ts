import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { Conditions } from '../model/options';
import { findHome, type Home } from '../system/paths';

export function setting<T>(name: string, scope?: vscode.Uri): T | undefined {
  return vscode.workspace.getConfiguration('patchbench', scope).get<T | null>(name) ?? undefined;
}

export function configuredHome(): Home {
  return findHome(setting<string>('home')?.replace(/^~(?=\/|$)/, homedir()) || process.env.PATCHBENCH_HOME);
}

const CONDITIONS = [
  'sizes',
  'ioMethods',
  'readDelaysMs',
  'writeDelaysMs',
  'disk',
  'reps',
  'timeLimitSeconds',
  'timeoutSeconds',
  'bandPercent',
  'mesonOptions',
  'settings',
  'ownData',
  'reach',
] as const;

/** What the user has set. The planner checks the values. */
export function configuredConditions(scope: vscode.Uri): Conditions {
  const entries = CONDITIONS.map((name): [string, unknown] => [name, setting(name, scope)]);
  return Object.fromEntries(
    entries.filter(
      ([, value]) =>
        value !== undefined && (typeof value !== 'object' || Object.keys(value ?? {}).length > 0),
    ),
  );
}
