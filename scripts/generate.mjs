// Writes what comes from the program's tables: the recipes' schema, the editor's settings in package.json, and the reference.
import { readFileSync, writeFileSync } from 'node:fs';
import * as z from 'zod';
import { helpOf, OPTION_LIST } from '../src/model/options';
import { recipeSchema } from '../src/model/recipe';
import { reference } from './reference.mjs';

// These take what their flags take, which is more than a recipe holds.
const scalar = { type: ['string', 'number', 'boolean'] };
const AS_TYPED = {
  sizes: { items: { type: 'string' } },
  diskProfiles: { items: { type: 'string' } },
  settings: {
    propertyNames: undefined,
    additionalProperties: { anyOf: [scalar, { type: 'array', items: scalar }] },
  },
};

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const { configuration } = manifest.contributes;
const generated = OPTION_LIST.filter(({ isSetting }) => isSetting).map((option) => [
  `patchbench.${option.name}`,
  settingOf(option),
]);
const others = Object.entries(configuration.properties).filter(([, setting]) => !setting.$comment);
configuration.properties = Object.fromEntries([...generated, ...others]);
const asJson = (value) => `${JSON.stringify(value, null, 2)}\n`;
save('package.json', asJson(manifest));
save('schema/recipe.schema.json', asJson(z.toJSONSchema(recipeSchema, { target: 'draft-7' })));
save('docs/reference.md', reference());

/** An empty list, or a number that is null, leaves the option ungiven. */
function settingOf(option) {
  const {
    $schema: _schema,
    minItems: _minItems,
    ...schema
  } = z.toJSONSchema(option.schema, { target: 'draft-7' });
  const isNumber = ['number', 'integer'].includes(schema.type);
  return {
    $comment: 'Generated from the option table.',
    ...schema,
    ...AS_TYPED[option.name],
    type: isNumber ? [schema.type, 'null'] : schema.type,
    default: isNumber ? null : (option.default ?? (schema.type === 'array' ? [] : {})),
    scope: 'resource',
    description: `${helpOf(option).replace(/^(?!worker|small)\w/, (word) => word[0].toUpperCase() + word.slice(1))}.`,
  };
}

function save(file, text) {
  if (text !== readFileSync(file, 'utf8')) writeFileSync(file, text);
}
