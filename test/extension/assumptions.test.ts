import assert from 'node:assert/strict';
import { GET_ASSUMPTIONS, SET_FILE_SETTINGS } from '@amdgpu-mir/shared';
import { changesFor, gpuNamesFor, reasonsOf, summaryOf } from '../../client/src/assumptions.ts';
import { Client } from '../support/lsp.ts';

describe("the status bar's words", () => {
  let client: Client;
  before(async () => (client = await Client.start()));
  after(() => client.stop());

  async function shown(options: string, choices = {}, attributes = '') {
    const ir = attributes && `--- |\n  define void @f() #0 { ret void }\n  attributes #0 = { ${attributes} }\n...\n`;
    const { uri } = client.open(
      `# RUN: llc -mtriple=amdgcn ${options} %s\n${ir}---\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n`,
    );
    client.notify(SET_FILE_SETTINGS, { uri, settings: choices });
    const assumptions = await client.request(GET_ASSUMPTIONS, { uri, line: 0 });
    const menu = Object.fromEntries(
      changesFor(assumptions, choices).map(({ label, description }) => [label, description]),
    );
    return { text: summaryOf(assumptions), tooltip: reasonsOf(assumptions), menu };
  }

  it('offers only the wave sizes of the GPU, and nothing to forget before a choice', async () => {
    const { menu } = await shown('-mcpu=gfx900');
    assert.deepEqual(Object.keys(menu), [
      'Choose a GPU…',
      'Wave64',
      'Stage: final',
      'Stage: auto',
      'LLVM 22',
      'LLVM 23',
      'LLVM: auto',
    ]);
    assert.equal(menu['LLVM 23'], 'current, because it is the newest that the file fits');
  });

  it('says what is current, and where it came from', async () => {
    const { text, menu } = await shown('-mcpu=gfx1030 -mattr=+wavefrontsize64', { mcpu: 'gfx1100' });
    assert.match(text, /^gfx1100 wave64 · /);
    assert.match(menu['Choose a GPU…'], /now gfx1100, .* for this file/);
    assert.match(menu.Wave64, /^current, because a RUN line/);
    assert.deepEqual([menu.Wave32, menu['Forget these choices']], ['', 'gfx1100']);
  });

  it('says when an attribute overrides a choice', async () => {
    const attributes = '"target-cpu"="gfx1030" "target-features"="+wavefrontsize32"';
    const { text, tooltip, menu } = await shown('', { mcpu: 'gfx1100', waveSize: '64' }, attributes);
    assert.match(text, /^gfx1030 wave32/);
    assert.match(tooltip, /gfx1100/);
    assert.match(menu.Wave64, /not in effect/);
  });

  it('lists a typed target ID, if it is one of a known GPU', () => {
    const typed = (text: string) => gpuNamesFor(['gfx942'], undefined, text);
    assert.deepEqual(typed('gfx942:sramecc+:xnack-'), ['gfx942:sramecc+:xnack-', 'gfx942']);
    for (const text of ['gfx942:xnack', 'gfx943:xnack+', 'gfx9']) assert.deepEqual(typed(text), ['gfx942']);
  });
});
