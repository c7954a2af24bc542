import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const PURE = ['model', 'analysis', 'report'];
const PARTS = ['c-source', 'patches', 'meson', 'disk', 'postgres', 'workload'];
// Each of these may use all that come before it.
const LAYERS = [
  'git',
  'store',
  'machine',
  'plan',
  'prepare',
  'measure',
  'search',
  'explore',
  'query-plans',
  'run',
  'remote',
  'sweep',
  'worker',
];
const ENGINE = [...PURE, 'system', 'sql', ...PARTS, ...LAYERS];

/** The import rule: the folders that each may use besides itself. */
const MAY_IMPORT = {
  'src/model': [],
  'src/analysis': ['model'],
  'src/report': ['model', 'analysis'],
  'src/system': ['model'],
  'src/sql': ['model', 'system'],
  ...Object.fromEntries(PARTS.map((part) => [`src/${part}`, ['model', 'system', 'sql']])),
  ...Object.fromEntries(LAYERS.map((layer) => [`src/${layer}`, ENGINE.slice(0, ENGINE.indexOf(layer))])),
  'src/editor': ENGINE,
  'src/terminal': ENGINE,
  webview: PURE,
};

/** A flag or a command of ours, in a sentence. */
const FLAG = String.raw`/[a-z,;.] --[a-z][a-z-]+( [a-z]|[.,:])|[ (]"patchbench [a-z]/`;

function importRule([folder, allowed]) {
  const forbidden = [...ENGINE, 'editor', 'terminal', 'webview'].filter(
    (name) => !allowed.includes(name) && folder !== name && folder !== `src/${name}`,
  );
  const isPure = folder === 'webview' || PURE.some((name) => folder.endsWith(name));
  const patterns = [
    {
      regex: `^(\\.\\./)+(src/)?(${forbidden.join('|')})/`,
      message: 'Imports point one way: see docs/architecture.md.',
    },
    folder !== 'src/editor' && { regex: '^vscode$', message: 'Only src/editor knows the editor.' },
    folder !== 'webview' && { regex: '^chart(\\.js|js-)', message: 'Only webview draws charts.' },
    folder !== 'src/sql' && {
      regex: '^(libpg-query|pgsql-deparser)',
      message: 'Only src/sql knows the syntax tree.',
    },
    isPure && { regex: '^(node:|execa$|pg$)', message: 'This folder is pure: it does no I/O.' },
  ];
  return {
    files: [`${folder}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns: patterns.filter(Boolean) }] },
  };
}

export default defineConfig(
  { ignores: ['dist/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      curly: ['error', 'multi-line'],
      '@typescript-eslint/no-unused-vars': ['error', { varsIgnorePattern: '^_', argsIgnorePattern: '^_' }],
    },
  },
  {
    files: ['src/**/*.ts', 'webview/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      'no-console': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      // Without it, an `await using` resource is released while the returned work still needs it.
      '@typescript-eslint/return-await': ['error', 'error-handling-correctness-only'],
    },
  },
  {
    files: ['src/**/*.ts', 'webview/**/*.ts'],
    // Reports are for mail and the terminal, and the others are used by the terminal alone.
    ignores: [
      'src/{terminal,report}/**',
      'src/model/{controls,axes}.ts',
      'src/{run/open-psql,store/merge}.ts',
    ],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: `:not(CallExpression[callee.name=control]) > :matches(Literal[value=${FLAG}], TemplateElement[value.raw=${FLAG}])`,
          message: 'A message may be shown in the editor. Name the flag or command through control().',
        },
      ],
    },
  },
  Object.entries(MAY_IMPORT)
    .map(importRule)
    .map((config) => ({ ...config, files: config.files.map((glob) => `${glob}/*.ts`) })),
);
