import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { HELP } from '../../server/src/cli/help.ts';
import { ALL_RULES } from '../../server/src/rules/index.ts';
import { cli } from '../support/cli.ts';
import { DPP_CODE } from '../support/samples.ts';

describe('explain', () => {
  it("gives a rule's GPUs, source, certainty, example and fix", () => {
    const { stdout, status } = cli(['explain', DPP_CODE]);
    assert.match(stdout, /^GPUs: .*gfx900.*\nSource: .+\nCertainty: llc does/m);
    assert.doesNotMatch(stdout, /gfx1100/);
    assert.match(stdout, /^Example:[^]*^Line \d+: [^]*^Fix: [^]*^ {4}\+ +S_NOP 1$/m);
    assert.equal(status, 0);
  });

  it("lists every rule, or explains a group's", () => {
    const listed = cli(['explain']).stdout.split(/\s+/);
    assert.deepEqual(
      ALL_RULES.filter(({ code }) => !listed.includes(code)),
      [],
    );
    const { stdout } = cli(['explain', 'syntax']);
    assert.match(stdout, /^syntax\/unknown-opcode$/m);
    assert.doesNotMatch(stdout, /^hazard\//m);
  });

  it('suggests codes for an unknown one', () => {
    const { stderr, status } = cli(['explain', 'dpp']);
    assert.match(stderr, /unknown group or code 'dpp'; similar: .*hazard\/dpp-after-vgpr-write/);
    assert.equal(status, 2);
  });
});

describe('the command line', () => {
  it('has --help and --version', () => {
    assert.equal(cli(['check', '--help']).stdout, HELP);
    const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
    assert.equal(cli(['--version']).stdout, `amdgpu-mir ${version}\n`);
  });

  it('refuses a missing or unknown command, and a command without files', () => {
    for (const args of [[], ['chekc'], ['check'], ['fix']]) {
      const { stderr, status } = cli(args);
      assert.match(stderr, /^amdgpu-mir: (no \w+ given|unknown command 'chekc')/);
      assert.equal(status, 2);
    }
  });

  it('documents each option of its help', () => {
    const page = readFileSync('docs/command-line.md', 'utf8');
    for (const option of HELP.match(/--[a-z-]+/g)!) assert.ok(page.includes(option), option);
  });
});
