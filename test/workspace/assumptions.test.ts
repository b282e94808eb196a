import assert from 'node:assert/strict';
import { assumptionsOf } from '../../server/src/ide/assumptions.ts';
import { mir, open } from '../support/analyse.ts';

function assumed(rest, settings = {}, sources = {}) {
  const document = open(typeof rest === 'string' ? rest : mir('S_ENDPGM 0', rest), settings);
  return assumptionsOf(document, document.outline.functions[0], sources);
}

describe('what the status bar is told', () => {
  it('says where each choice came from', () => {
    const { gpus, stageReason } = assumed(
      { mcpu: 'gfx1100', mattr: '+wavefrontsize64' },
      { mcpu: 'gfx1200', stage: 'final' },
      { mcpu: 'for this file', stage: 'in /p/.amdgpu-mir.json' },
    );
    assert.deepEqual(
      [gpus[0].reason, gpus[0].waveSizeReason, stageReason],
      [
        'it is chosen for this file',
        "a RUN line's -mattr asks for it",
        "the stage is set to 'final' in /p/.amdgpu-mir.json",
      ],
    );
  });

  it('says when an attribute overrides a choice', () => {
    const ir = 'define void @example() "target-cpu"="gfx1030" "target-features"="+wavefrontsize32" { ret void }';
    const { gpus, notes } = assumed({ ir }, { mcpu: 'gfx942', waveSize: '64' });
    assert.deepEqual([gpus[0].name, gpus[0].waveSize], ['gfx1030', 32]);
    assert.match(notes[0], /gfx942 is chosen.*"target-cpu" attribute overrides/);
    assert.match(notes[1], /Wave64 is chosen.*"target-features" attribute overrides/);
  });

  it('says that a RUN line without -mcpu means the generic GPU', () => {
    const { gpus, notes } = assumed(mir('S_ENDPGM 0').replace('-mcpu=gfx900', ''), { defaultMcpu: 'gfx942' });
    assert.deepEqual([gpus[0].name, gpus[0].reason], ['generic', 'a RUN line has no -mcpu']);
    assert.match(notes[0], /only llc's generic GPU is checked/);
  });

  it('gives the wave sizes that a GPU has, and takes no other', () => {
    assert.deepEqual(
      ['gfx900', 'gfx1100', 'gfx1250'].map((mcpu) => assumed({ mcpu }).gpus[0].waveSizes),
      [[64], [32, 64], [32]],
    );
    const { gpus, notes } = assumed({ mcpu: 'gfx900' }, { waveSize: '32' });
    assert.deepEqual(
      [gpus[0].waveSize, notes],
      [64, ['Wave32 is chosen in the settings, but gfx900 does not have it.']],
    );
  });
});
