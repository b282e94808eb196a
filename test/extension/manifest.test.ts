import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import {
  CHOOSE_GPU_COMMAND,
  DEFAULT_EDITOR_SETTINGS,
  DEFAULT_SETTINGS,
  LANGUAGE_ID,
  OPERAND_NAME_MODES,
  RULE_SETS,
  SETTINGS_SECTION,
  STAGES,
} from '@amdgpu-mir/shared';

const { contributes } = JSON.parse(readFileSync(new URL('../../client/package.json', import.meta.url), 'utf8'));
const { properties } = contributes.configuration;

describe("the extension's manifest", () => {
  it('declares exactly the settings of the server, with their defaults', () => {
    const { inlayHints, ...editor } = DEFAULT_EDITOR_SETTINGS;
    const hints = Object.entries(inlayHints).map(([key, value]) => [`inlayHints.${key}`, value] as const);
    const defaults = [...Object.entries({ ...DEFAULT_SETTINGS, ...editor }), ...hints];
    assert.deepEqual(
      Object.fromEntries(Object.keys(properties).map((key) => [key, properties[key].default])),
      Object.fromEntries(defaults.map(([key, value]) => [`${SETTINGS_SECTION}.${key}`, value])),
    );
  });

  it('offers the choices that the server knows', () => {
    assert.deepEqual(properties['amdgpuMir.stage'].enum, STAGES);
    assert.deepEqual(properties['amdgpuMir.rules'].enum, RULE_SETS);
    assert.deepEqual(properties['amdgpuMir.inlayHints.operandNames'].enum, OPERAND_NAME_MODES);
  });

  it('describes every setting and choice', () => {
    for (const key of Object.keys(properties)) {
      assert.ok(properties[key].markdownDescription, key);
      assert.equal(properties[key].markdownEnumDescriptions?.length, properties[key].enum?.length, key);
    }
  });

  it('declares the command that the server refers to', () => {
    assert.ok(contributes.commands.some(({ command }) => command === CHOOSE_GPU_COMMAND));
  });

  it('claims files by a first line that only MIR and dumps have', () => {
    const firstLine = new RegExp(contributes.languages.find(({ id }) => id === LANGUAGE_ID).firstLine);
    assert.match('--- |', firstLine);
    assert.match('*** IR Dump After Expand fp (expand-fp) ***', firstLine);
    assert.match('# *** IR Dump Before Greedy Register Allocator (greedy) ***:', firstLine);
    assert.match('# RUN: llc -mtriple=amdgcn -mcpu=gfx900 %s', firstLine);
    assert.doesNotMatch('---', firstLine);
    assert.doesNotMatch('# RUN: llc -mtriple=x86_64 %s', firstLine);
  });
});
