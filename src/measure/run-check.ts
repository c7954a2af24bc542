/** The @check of a sample: SQL in the measured session, and commands for what that session cannot see. */
import path from 'node:path';
import { scriptFolderOf } from '../postgres/installation';
import { hashFiles, hashOf } from '../system/files';
import { holdWithin } from '../system/guarded-files';
import type { Statement } from '../workload/lexer';
import { runScript } from './run-script';
import { sendStatements } from './sending';
import type { ReadyServer } from './server-spec';

const PRINTED = '.printed';

/** A digest of its statements' rows, and of what its commands print. */
export async function runCheck(ready: ReadyServer): Promise<string> {
  const digests: string[] = [];
  for (const statement of ready.prepared.workload.check) {
    digests.push(await (statement.shell === undefined ? digestRows : digestPrinted)(ready, statement));
  }
  return hashOf(digests);
}

async function digestRows({ sender }: ReadyServer, statement: Statement): Promise<string> {
  const { digests } = await (await sendStatements(sender, [statement])).readOutput();
  return digests.map(({ rows }) => rows).join();
}

async function digestPrinted(ready: ReadyServer, { shell = '', line }: Statement): Promise<string> {
  const { sender, standby, dataFolder } = ready;
  const variables = { ...sender.variables, ...(standby && { standby: standby.server.socketFolder }) };
  await runScript({ ...ready, sender: { ...sender, variables } }, `exec >${PRINTED}; ${shell}`, line);
  const folder = scriptFolderOf(dataFolder);
  using printed = holdWithin([folder], path.join(folder, PRINTED));
  return await hashFiles([printed.path]);
}
