import assert from 'node:assert/strict';
import { diagnose, mir, open } from '../support/analyse.ts';
import { applyFix, assertFix, findings, fixTitles, tracked } from './support.ts';

const text = (...lines: string[]) => [...lines, 'S_ENDPGM 0'].join('\n');
const file = (...lines: string[]) => tracked(text(...lines));
const read = (register: string) => `S_NOP 0, implicit ${register}`;
const undefinedRead = (name: string) => [`error undefined-physical-register: ${name}`];
const asPassTest = (whole: string) => whole.replace('-run-pass=none', '-run-pass=si-fold-operands');

describe('a read of a physical register', () => {
  it('is reported once, and only with tracksRegLiveness', () => {
    assert.deepEqual(findings(file(read('$vgpr1'), read('$vgpr1'))), undefinedRead('$vgpr1'));
    assert.deepEqual(findings(mir(text(read('$vgpr1')))), []);
    assert.deepEqual(findings(mir(text(read('$vgpr1')), { header: 'tracksRegLiveness: true\nfailedISel: true' })), []);
  });

  it('is excused as llc excuses it', () => {
    const pair = '$vgpr0_vgpr1';
    assert.deepEqual(findings(file('liveins: $vgpr0', read(pair))), []);
    assert.deepEqual(findings(file('liveins: $vgpr0', `${read('$vgpr1')}, implicit ${pair}`)), []);
    assert.deepEqual(findings(file(`${read('$vgpr1')}, implicit-def ${pair}`)), []);
    const killParts = read('killed $vgpr0, implicit killed $vgpr1');
    assert.deepEqual(findings(file(`liveins: ${pair}`, killParts, read(pair))), []);
    assert.deepEqual(findings(file('liveins: $vgpr0, $vgpr1', killParts, read(pair))), undefinedRead(pair));
  });

  it('needs no value when the register is reserved', () => {
    const isReserved = (name: string, rest) => findings(tracked(text(read(name)), rest)).length === 0;
    const kernel = (attributes: string) => `define amdgpu_kernel void @example() ${attributes} { ret void }`;
    const info = "tracksRegLiveness: true\nmachineFunctionInfo:\n  stackPtrOffsetReg: '$sgpr32'";
    const pairs: [string, string, object][] = [
      ['$vcc', '$m0', {}],
      ['$vgpr63', '$vgpr64', {}],
      ['$sgpr101', '$sgpr102', {}],
      ['$vgpr62', '$vgpr63', { mcpu: 'gfx908' }],
      ['$agpr63', '$agpr64', { mcpu: 'gfx90a' }],
      ['$vgpr191', '$vgpr192', { mcpu: 'gfx1100' }],
      ['$vgpr31', '$vgpr32', { ir: kernel('"amdgpu-waves-per-eu"="8"') }],
      ['$vgpr255', '$agpr0', { ir: kernel('"amdgpu-flat-work-group-size"="1,256"') }],
      ['$sgpr33', '$sgpr32', { header: info }],
    ];
    for (const [free, reserved, rest] of pairs) {
      assert.deepEqual([isReserved(free, rest), isReserved(reserved, rest)], [false, true], reserved);
    }
  });

  it('finds the callee-saved registers live once the prologue is in', () => {
    const header = 'tracksRegLiveness: true\nframeInfo:\n  isCalleeSavedInfoValid: true';
    assert.deepEqual(findings(mir(text(read('$vgpr40'), read('$vgpr39')), { header })), undefinedRead('$vgpr39'));
  });

  it('reads half of VCC in wave32', () => {
    const body = text('liveins: $vcc_hi', read('$vcc'));
    assert.deepEqual(findings(tracked(body)), []);
    assert.deepEqual(findings(tracked(body, { mcpu: 'gfx1030' })), undefinedRead('$vcc'));
  });

  it('joins the live-ins of every block that passes the value on', () => {
    const define = '$sgpr4 = S_MOV_B32 0';
    assertFix(
      file('bb.0:', define, 'bb.1:', 'successors: %bb.2', 'bb.2:', 'liveins: $m0 ; kept', read('$sgpr4')),
      file(
        'bb.0:',
        define,
        'bb.1:',
        'successors: %bb.2',
        'liveins: $sgpr4',
        'bb.2:',
        'liveins: $m0, $sgpr4 ; kept',
        read('$sgpr4'),
      ),
    );
  });

  it('blames a stale flag, a call or a bundle', () => {
    const define = (flag: string) => `${flag}$sgpr0_sgpr1 = S_MOV_B64 0`;
    assertFix(file(define('dead '), read('$sgpr1')), file(define(''), read('$sgpr1')));
    assertFix(
      file(define(''), read('killed renamable $sgpr1'), read('$sgpr1')),
      file(define(''), read('renamable $sgpr1'), read('$sgpr1')),
    );
    const call = '$sgpr30_sgpr31 = SI_CALL $sgpr0_sgpr1, 0, csr_amdgpu';
    assert.match(diagnose(file(define(''), call, read('$sgpr1')))[0]!.message, /does not survive the call/);
    const bundle = (operand: string) => file('BUNDLE implicit-def $sgpr0_sgpr1 {', define(''), read(operand), '}');
    assertFix(bundle('$sgpr1'), bundle('internal $sgpr1'));
  });

  it('is judged after an edit of a long block as it is afresh', () => {
    const body = (flag: string) =>
      file('liveins: $sgpr0', read(`${flag}$sgpr0`), ...Array(400).fill('S_SLEEP 1'), read('$sgpr0'));
    const document = open(body(''), { only: ['verify'] });
    const counts = ['', 'killed ', ''].map((flag) => {
      document.source = open(body(flag)).source;
      return document.diagnostics().length;
    });
    assert.deepEqual(counts, [0, 1, 0]);
  });
});

describe('a live-in', () => {
  it('that a predecessor never has is a warning if it is read, outside tests of a pass', () => {
    const whole = file('bb.0:', 'bb.1:', 'liveins: $vgpr0, $vgpr1', read('$vgpr0'));
    assert.deepEqual(findings(whole), ['warning livein-not-live-out: $vgpr0']);
    assert.deepEqual(findings(applyFix(whole)), []);
    assert.deepEqual(findings(asPassTest(whole)), []);
  });

  it('of SCC that nothing reads can go', () => {
    assertFix(file('bb.0:', 'bb.1:', 'liveins: $scc'), file('bb.0:', 'bb.1:'));
  });

  it('beside a PHI becomes a copy, unless the function writes the register', () => {
    const start = ['bb.0:', 'liveins: $vgpr0'];
    const [define, phi] = ['%0:sreg_32 = S_MOV_B32 0', '%1:sreg_32 = PHI %0, %bb.0'];
    const use = (source: string) => `%2:vgpr_32 = COPY ${source}`;
    const before = file(...start, define, 'bb.1:', 'liveins: $vgpr0, $exec', phi, use('killed $vgpr0'));
    assertFix(before, file(...start, '%3:vgpr_32 = COPY $vgpr0', define, 'bb.1:', 'liveins: $exec', phi, use('%3')));
    assert.deepEqual(fixTitles(before.replace(define, `${define}, implicit-def $vgpr0`)), []);
  });
});

describe('a virtual register', () => {
  const define = '%0:sreg_64 = S_MOV_B64 0';

  it('with no definition gets undef or IMPLICIT_DEF', () => {
    const before = file(read('%0:sreg_32'), read('%0'));
    assertFix(before, file(read('undef %0:sreg_32'), read('undef %0')));
    assertFix(before, file('%0:sreg_32 = IMPLICIT_DEF', read('%0:sreg_32'), read('%0')), /^Define/);
  });

  it('is killed whole by a kill of a part', () => {
    const before = file(define, read('killed %0.sub0'), read('%0.sub1'), read('%0'));
    assert.deepEqual(findings(before), ['error use-after-kill: %0']);
    assertFix(before, before.replace('killed ', ''));
  });

  it('that is killed too early is blamed at the kill alone', () => {
    assert.deepEqual(findings(file('bb.0:', define, read('killed %0'), 'bb.1:', read('%0'))), [
      'error killed-live-out: implicit killed %0',
    ]);
    const loop = file('bb.0:', define, 'bb.1:', read('killed %0'), 'S_CBRANCH_EXECNZ %bb.1, implicit $exec', 'bb.2:');
    assert.match(diagnose(loop)[0]!.message, /next iteration of the loop/);
    assertFix(loop, loop.replace('killed ', ''));
  });

  it('gets a warning for a part that is never written', () => {
    const part = 'undef %0.sub0:sreg_64 = S_MOV_B32 0';
    assert.deepEqual(findings(file(part, read('%0'), read('%0.sub0'), read('undef %0.sub1'))), []);
    assert.deepEqual(findings(file(part, read('%0.sub1'))), ['warning undefined-lanes: %0.sub1']);
  });
});

describe('renamable on a reserved register', () => {
  it('is one finding for one reason, whose fix drops all the flags', () => {
    const body = (flag: string) =>
      file(`${flag}$vgpr64 = IMPLICIT_DEF`, `${flag}$vgpr65 = IMPLICIT_DEF`, 'renamable $vgpr63 = IMPLICIT_DEF');
    assert.deepEqual(findings(body('renamable ')), ['error renamable-reserved: renamable $vgpr64']);
    assertFix(body('renamable '), body(''));
  });

  it('claims no budget without a GPU', () => {
    assert.deepEqual(findings(mir(text('renamable $vgpr200 = IMPLICIT_DEF'), { mcpu: undefined })), [
      'warning no-gpu: example',
    ]);
  });
});

describe('a copy above the EXEC restore', () => {
  const restore = '$exec = S_OR_B64 $exec, $sgpr0_sgpr1, implicit-def $scc';
  const copy = '$vgpr2 = COPY $vgpr1 ; parked';
  const join = (...lines: string[]) =>
    mir(text('bb.0:', 'S_CBRANCH_EXECZ %bb.2, implicit $exec', 'bb.1:', 'bb.2:', ...lines));

  it('sinks below it', () => {
    assertFix(join(copy, '$sgpr4 = S_MOV_B32 0', restore), join('$sgpr4 = S_MOV_B32 0', restore, copy));
  });

  it('stays where something above the restore reads it', () => {
    const whole = join(copy, '$sgpr0 = V_READLANE_B32 $vgpr2, 0', restore);
    assert.deepEqual([findings(whole), fixTitles(whole)], [['warning copy-above-exec-restore: COPY'], []]);
  });

  it('is not one when it is scalar, or when the block is not a join', () => {
    assert.deepEqual(findings(join('$sgpr0_sgpr1 = COPY $sgpr2_sgpr3', restore)), []);
    assert.deepEqual(findings(mir(text('bb.0:', 'bb.1:', copy, restore))), []);
  });
});

describe('a renamable reserved register', () => {
  it('is not an error among the sources of a VALU instruction', () => {
    const codes = (line: string) => diagnose(mir(line), { only: ['verify'] }).map(({ code }) => code);
    assert.deepEqual(codes('$vgpr0 = V_MOV_B32_e32 0, implicit renamable $exec'), []);
    assert.deepEqual(codes('$sgpr0_sgpr1 = S_MOV_B64 renamable $exec'), ['verify/renamable-reserved']);
  });
});
