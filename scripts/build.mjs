// Bundles the extension, the command line and the result page into dist/.
import { chmodSync, copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';

const require = createRequire(import.meta.url);
const shared = {
  bundle: true,
  minifyWhitespace: true,
  minifySyntax: true,
  // The licences are in THIRD-PARTY.txt.
  legalComments: 'none',
  sourcemap: process.argv.includes('--debug') && 'inline',
  metafile: true,
  logLevel: 'warning',
};
const forNode = {
  ...shared,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  external: ['vscode', 'pg-native'],
  // VS Code's extension host throws when `navigator` is touched. Without one, pg loads all of fetch() to learn where it runs.
  define: { 'import.meta.url': 'importMetaUrl', navigator: '{ "userAgent": "Node.js" }' },
  banner: { js: 'const importMetaUrl = require("node:url").pathToFileURL(__filename).href;' },
};

const results = await Promise.all([
  build({
    ...forNode,
    entryPoints: {
      cli: 'src/cli.ts',
      engine: 'src/engine.ts',
      extension: 'src/extension.ts',
      app: 'src/editor/app.ts',
    },
    outdir: 'dist',
  }),
  build({ ...shared, entryPoints: ['webview/page.ts'], outdir: 'dist', minify: true, target: 'es2022' }),
]);
chmodSync('dist/cli.js', 0o755);
for (const wasm of [
  'web-tree-sitter/web-tree-sitter.wasm',
  'tree-sitter-c/tree-sitter-c.wasm',
  'libpg-query/wasm/libpg-query.wasm',
]) {
  copyFileSync(require.resolve(wasm), `dist/${wasm.split('/').at(-1)}`);
}

await build({
  ...forNode,
  entryPoints: ['scripts/generate.mjs'],
  outfile: 'node_modules/.cache/generate.cjs',
});
require('../node_modules/.cache/generate.cjs');

// The bundles hold other people's code, whose licences must travel with it.
const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const folders = new Set([
  'node_modules/tree-sitter-c',
  ...inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
]);
const licences = new Map();
for (const folder of folders) {
  const text = licenceOf(folder);
  licences.set(text, [...(licences.get(text) ?? []), folder]);
}
writeFileSync(
  'dist/THIRD-PARTY.txt',
  [...licences]
    .map(
      ([text, users]) =>
        `${users.map((folder) => folder.split('node_modules/').at(-1)).join(', ')}\n\n${text}`,
    )
    .join(`\n${'-'.repeat(72)}\n`),
);

function licenceOf(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return file
    ? readFileSync(`${folder}/${file}`, 'utf8')
    : `${JSON.parse(readFileSync(`${folder}/package.json`, 'utf8')).license}\n`;
}
