import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { DEFAULT_SETTINGS, SETTINGS_FILE } from '@amdgpu-mir/shared';
import Ajv from 'ajv';
import { SettingsFile } from '../../server/src/project/settings-file.ts';
import { settingsSchema } from '../../tools/build/settings-schema.mjs';
import { mir } from '../support/analyse.ts';
import { folderWith } from '../support/cli.ts';
import { HAZARD, NO_GPU } from '../support/samples.ts';

const PROJECT = {
  defaultMcpu: 'gfx90a',
  severity: { hazard: 'error' },
  exclude: ['build/', '*.old.mir'],
  overrides: [{ files: ['./old/**'], defaultMcpu: 'gfx900', severity: { spare: 'off' } }],
};

describe("a project's settings file", () => {
  const summary = ({ stdout }) =>
    JSON.parse(stdout).files.map(({ path, diagnostics: [first] }) => `${path} ${first.severity} ${first.gpus}`);

  it('is the nearest above each file, with its overrides and exclusions, and yields to flags', () => {
    const { run } = folderWith({
      [SETTINGS_FILE]: `\uFEFF${JSON.stringify(PROJECT)}`,
      [`own/${SETTINGS_FILE}`]: '{"defaultMcpu": "gfx908"}',
      'a/b/deep.mir': NO_GPU,
      'a/c.old.mir': NO_GPU,
      'build/d.mir': new Uint8Array([0xff]),
      'old/e.mir': NO_GPU,
      'own/f.mir': NO_GPU,
    });
    assert.deepEqual(summary(run('check', '--format=json', '.')), [
      'a/b/deep.mir error gfx90a',
      'old/e.mir error gfx900',
      'own/f.mir warning gfx908',
    ]);
    const named = run('check', '--format=json', '--default-mcpu=gfx942', '--severity=spare=off', 'a/c.old.mir');
    assert.deepEqual(summary(named), ['a/c.old.mir error gfx942']);
  });

  it('names one bad severity and keeps the others, but checks nothing with another bad setting', () => {
    const { run } = folderWith({
      [`a/${SETTINGS_FILE}`]: '{"severity": {"hazzard": "off", "hazard": "error"}}',
      [`b/${SETTINGS_FILE}`]: '{"stage": "last"}',
      'a/a.mir': HAZARD,
      'b/b.mir': HAZARD,
    });
    const done = run('check', '--format=json', '.');
    assert.deepEqual([done.status, summary(done)], [2, ['a/a.mir error gfx900']]);
    assert.match(done.stderr, /a.\.amdgpu-mir\.json: severity\["hazzard"\] is ignored/);
    assert.match(done.stderr, /b\.mir: b.\.amdgpu-mir\.json: stage: 'last' is not auto or final/);
  });

  it('does not make a plain fix apply what only --only may', () => {
    const text = mir('S_NOP 3\nS_ENDPGM 0');
    const { run } = folderWith({ [SETTINGS_FILE]: '{"only": ["spare"]}', 'a.mir': text });
    assert.equal(run('fix', '--stdout', 'a.mir').stdout, text);
    assert.notEqual(run('fix', '--stdout', '--only=spare', 'a.mir').stdout, text);
  });

  it('says what is wrong with its shape, and its schema agrees', () => {
    const isValid = new Ajv().compile(settingsSchema);
    const problems = (json: string) => new SettingsFile(() => json).problems.join();
    for (const [json, problem] of [
      ['[]', /not a JSON object/],
      ['{"mpcu": "", "defaultMCPU": ""}', /'mpcu'.*Did you mean defaultMcpu/],
      ['{"exclude": "build"}', /exclude is not a list of globs/],
      ['{"overrides": [{"mcpu": "gfx900"}]}', /overrides\[0\]\.files is not a list/],
      ['{"overrides": [{"files": [], "exclude": []}]}', /'exclude' in overrides\[0\]/],
    ] as const) {
      assert.match(problems(json), problem);
      assert.equal(isValid(JSON.parse(json)), false, json);
    }
    assert.match(problems('{"mcpu":'), /JSON/);
    const whole = { $schema: 'a', ...DEFAULT_SETTINGS, ...PROJECT, llvm: 22 };
    assert.deepEqual([problems(JSON.stringify(whole)), isValid(whole)], ['', true]);
  });

  it('has a schema of every setting, where the manifest says', () => {
    const read = (path: string) => JSON.parse(readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8'));
    const [{ fileMatch, url }] = read('client/package.json').contributes.jsonValidation;
    assert.equal(fileMatch, SETTINGS_FILE);
    const keys = [...Object.keys(DEFAULT_SETTINGS), '$schema', 'exclude', 'overrides'];
    assert.deepEqual(Object.keys(read(url).properties).sort(), keys.sort());
  });
});
