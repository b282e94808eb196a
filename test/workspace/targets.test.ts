import assert from 'node:assert/strict';
import { contextOf, diagnose, mir } from '../support/analyse.ts';
import { DPP, NO_GPU, WRITE } from '../support/samples.ts';

const withRuns = (...flags: string[]) =>
  flags.map((each) => `# RUN: llc -mtriple=amdgcn ${each} %s\n`).join('') + NO_GPU;
const targets = (text: string, settings = {}) =>
  contextOf(text, settings).compilations.map(({ target, origin }) => `${target.name}/${target.waveSize} ${origin}`);

describe('the target', () => {
  const text = withRuns('-mcpu=gfx900', '-mcpu=gfx1100 -mattr=+wavefrontsize64', '-mcpu=gfx900 -o -', '');

  it("is each RUN line's, and the generic GPU for one without -mcpu", () => {
    assert.deepEqual(targets(text, { defaultMcpu: 'gfx942' }), [
      'gfx900/64 run-line',
      'gfx1100/64 run-line',
      'generic/64 run-line',
    ]);
  });

  it("is the user's before that", () => {
    assert.deepEqual(targets(text, { mcpu: 'gfx1100' }), ['gfx1100/64 user']);
    assert.deepEqual(targets(withRuns('-mcpu=gfx1030'), { mattr: '+wavefrontsize64' }), ['gfx1030/64 run-line']);
    assert.deepEqual(targets(withRuns('-mcpu=gfx801', '-mattr=+xnack'), { mattr: '+xnack' }), ['generic/64 run-line']);
  });

  it("is the IR function's before all", () => {
    const ir = `
      define amdgpu_ps void @example(i32 inreg %a,
                                     i32 %b) #1 {
        ret void
      }
      attributes #1 = { nounwind "target-cpu"="gfx1010" "target-features"="+wavefrontsize64" }`;
    const file = mir('S_ENDPGM 0', { ir });
    assert.deepEqual(targets(file, { mcpu: 'gfx942' }), ['gfx1010/64 function-attribute']);
    assert.equal(contextOf(file).ir.callingConvention, 'amdgpu_ps');
  });

  it('is the default setting last, and with none that is said once and no hazard claimed', () => {
    assert.deepEqual(targets(NO_GPU, { defaultMcpu: 'gfx942' }), ['gfx942/64 default-setting']);
    const two = NO_GPU + NO_GPU.replace('example', 'second');
    assert.deepEqual(
      diagnose(two).map(({ code, severity }) => `${severity} ${code}`),
      ['warning verify/no-gpu'],
    );
  });
});

describe('a missing wait state', () => {
  const severity = (flags: string, extra = '', stage = 'auto') => {
    const text = mir(`${extra}\n${WRITE}\n${DPP}`).replace('-run-pass=none', flags);
    return diagnose(text, { only: ['hazard'], stage })[0]?.severity;
  };

  it('is a warning where the RUN line names its pass or starts after it, and a hint for another pass', () => {
    assert.equal(severity('-run-pass=si-insert-waitcnts,post-RA-hazard-rec', '$sgpr0 = COPY $sgpr1'), 'warning');
    assert.equal(severity('-start-after=post-RA-hazard-rec'), 'warning');
    assert.equal(severity('-start-after=postrapseudos'), 'hint');
    assert.equal(severity('-run-pass si-insert-waitcnts'), 'hint');
  });

  it('is otherwise a warning unless the code shows that the pass is still to come', () => {
    assert.equal(severity(''), 'warning');
    for (const early of ['$sgpr0 = COPY $sgpr1', 'ATOMIC_FENCE 5, 2', 'S_WAITCNT_soft 0']) {
      assert.equal(severity('', early), 'hint');
      assert.equal(severity('', early, 'final'), 'warning');
    }
  });

  it('does not exist before register allocation', () => {
    assert.equal(severity('', '%0:sreg_32 = S_MOV_B32 0', 'final'), undefined);
  });
});
