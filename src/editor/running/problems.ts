/** What the last run found wrong in the user's files. A task's own matcher cannot tell whose file it compiled. */
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { uniqBy } from 'es-toolkit';
import * as vscode from 'vscode';
import { SOURCE_PREFIX, type BuildStep } from '../../meson/build-folder';
import { groupBy } from '../../model/collections';
import { placesIn } from '../../report/places';
import { compiledUri } from '../page/stored-files';
import { characterAt } from './compiler-columns';

let collection: vscode.DiagnosticCollection | undefined;

function problems(): vscode.DiagnosticCollection {
  return (collection ??= vscode.languages.createDiagnosticCollection('patchbench'));
}

export function clearProblems(): void {
  problems().clear();
}

function diagnostic(line: number, column: number, text: string, isError: boolean): vscode.Diagnostic {
  const severity = isError ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning;
  const range = new vscode.Range(line - 1, column - 1, line - 1, Number.MAX_SAFE_INTEGER);
  return Object.assign(new vscode.Diagnostic(range, text, severity), { source: 'Patchbench' });
}

const COMPLAINT = /^(.+?):([1-9]\d*):([1-9]\d*): (?:fatal )?(warning|error): (.*)$/gm;

/** Before the next step, while the build folder still has this step's sources. */
export async function addCompilerProblems(checkout: string, step: BuildStep, output: string): Promise<void> {
  const said = stripVTControlCharacters(output);
  const complaints = [...said.matchAll(COMPLAINT)].filter(
    ([, , , , severity]) => severity === 'error' || !step.isIncidental,
  );
  for (const [file, own] of groupBy(complaints, ([, file = '']) => file)) {
    const compiled = await compiledFile(checkout, step, file);
    if (!compiled) continue;
    const lines = compiled.content.toString().split('\n');
    const found = own.map(([, , line, column, severity, text = '']) => {
      const character = characterAt(lines[Number(line) - 1] ?? '', Number(column), said);
      return diagnostic(Number(line), character, text, severity === 'error');
    });
    problems().set(
      compiled.uri,
      uniqBy(found, ({ range, message }) => `${range.start.line} ${message}`),
    );
  }
}

/** The checkout's file only if that is what was compiled. A patch file's lines are elsewhere in it. */
async function compiledFile(
  checkout: string,
  step: BuildStep,
  file: string,
): Promise<{ uri: vscode.Uri; content: Buffer } | undefined> {
  const read = (each: string): Promise<Buffer | undefined> => readFile(each).catch(() => undefined);
  if (!file.startsWith(SOURCE_PREFIX)) {
    if (!step.isOfModule || !path.isAbsolute(file)) return undefined;
    return { uri: vscode.Uri.file(file), content: (await read(file)) ?? Buffer.alloc(0) };
  }
  const name = file.slice(SOURCE_PREFIX.length);
  const own = path.join(checkout, name);
  const source = path.join(step.cwd ?? '', step.isOfModule ? '' : 'build', file);
  const [content, now] = await Promise.all([source, own].map(read));
  if (!content) return undefined;
  const uri = now?.equals(content) ? vscode.Uri.file(own) : compiledUri(`${step.sideName}/${name}`, content);
  return { uri, content };
}

export function addWorkloadProblems(message: string, files: readonly (string | undefined)[] = []): void {
  const paths = files.filter((file) => file !== undefined).filter((file) => path.isAbsolute(file));
  for (const { file, line, text } of placesIn(message, paths)) {
    problems().set(vscode.Uri.file(file), [diagnostic(line, 1, text, true)]);
  }
}
