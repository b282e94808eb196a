// The JSON schema of a project's settings file, made from the settings that the extension's manifest declares.
import { readFileSync } from 'node:fs';

const { contributes } = JSON.parse(readFileSync(new URL('../../client/package.json', import.meta.url), 'utf8'));
/** What an editor shows is each user's own choice. */
const EDITOR_ONLY = /^(?:codeLens|inlayHints\.)/;

function schemaOf(key, declared) {
  const schema = { ...declared, description: declared.markdownDescription };
  for (const editorOnly of ['order', 'scope']) delete schema[editorOnly];
  if (key === 'tables')
    schema.description = schema.markdownDescription = declared.markdownDescription.replace(
      "the file's workspace folder",
      "this file's folder",
    );
  // `"llvm": 22` is read as `"22"`.
  const numbers = schema.enum?.map(Number).filter(Number.isInteger) ?? [];
  return numbers.length > 0 ? { ...schema, type: ['string', 'integer'], enum: [...schema.enum, ...numbers] } : schema;
}

const settings = Object.fromEntries(
  Object.entries(contributes.configuration.properties).flatMap(([name, declared]) => {
    const key = name.slice(name.indexOf('.') + 1);
    return EDITOR_ONLY.test(key) ? [] : [[key, schemaOf(key, declared)]];
  }),
);
const globs = (what) => ({
  type: 'array',
  items: { type: 'string' },
  description: `${what} The patterns are those of .gitignore, from this file's folder.`,
});

export const settingsSchema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'Settings of amdgpu-mir for a project',
  type: 'object',
  additionalProperties: false,
  properties: {
    $schema: { type: 'string' },
    ...settings,
    exclude: globs('Files that get no diagnostics in the editor, and that are skipped in a folder.'),
    overrides: {
      type: 'array',
      description: 'Settings for some of the files. A later entry overrides an earlier one.',
      items: {
        type: 'object',
        additionalProperties: false,
        required: ['files'],
        properties: { files: globs('The files that these settings are for.'), ...settings },
      },
    },
  },
};
