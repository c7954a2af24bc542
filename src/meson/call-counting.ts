import { realpath } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { type CacheEntry } from '../system/cache';
import { hashOf } from '../system/files';
import { compile, type Builder, type BuildSpec } from './build-folder';
import { forCounting } from './configuration';
import { installArtifacts, serverBinaries } from './install';
import { ensureBuilt } from './lineages';
import { runTool } from './toolchain';

/** The names of functions, by binary and address. */
const symbolsSchema = z.record(z.string(), z.record(z.string(), z.string()));
export type CallCountingBuild = CacheEntry<z.infer<typeof symbolsSchema>>;

// Without optimisation it builds in a third of the time. A header's functions are known by their callers.
const FLAGS = '-O0 -finstrument-functions -finstrument-functions-exclude-file-list=/include/';

/** A server in which every function says when it is entered. It is never timed. */
export async function ensureCallCountingBuild(
  builder: Builder,
  tree: string,
  spec: BuildSpec,
): Promise<CallCountingBuild> {
  const key = hashOf(tree, spec.configuration.usual.key, FLAGS);
  return ensureBuilt(spec, [builder.home, 'coverage', key, symbolsSchema], async (folder) => {
    const configuration = forCounting(spec.configuration, FLAGS);
    const built = await compile(builder, { ...spec, configuration, counts: 'calls', isIncidental: true });
    installArtifacts(built, folder);
    const real = await realpath(folder);
    const symbols: CallCountingBuild['value'] = {};
    for (const file of await serverBinaries(real)) {
      const listing = await runTool(
        builder.toolchain,
        { argv: ['nm', '--defined-only', file] },
        { reads: [real] },
      );
      const functions = [...listing.matchAll(/^0*([0-9a-f]+) [tT] (\w+)$/gm)];
      symbols[path.basename(file)] = Object.fromEntries(
        functions.map(([, address = '', name = '']) => [address, name]),
      );
    }
    return symbols;
  });
}
