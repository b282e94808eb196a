import assert from 'node:assert/strict';
import fc from 'fast-check';
import { awaitedBy } from '../../server/src/model/waitcnt/awaited.ts';
import { check, contextOf, diagnose, fixed, mir, open } from '../support/analyse.ts';
import { KERNEL, programs } from './programs.ts';

const WAITS = { only: ['waitcnt'] };
const AS_LLC = { ...WAITS, rules: 'llvm-22' } as const;
const lines = (...texts: string[]) => texts.join('\n');
const kernel = (body: string, mcpu = 'gfx942', rest = {}) =>
  mir(`${body}\nS_ENDPGM 0`, { mcpu, header: KERNEL, ...rest });

/** A line that starts with `+` is missing: the fix must insert it, and then nothing is left. `-` marks one that goes. */
function assertFixed(body: string, mcpu?: string, settings = WAITS, rest = {}) {
  const before = kernel(
    body
      .replace(/^\+.*\n?/gm, '')
      .replace(/^-/gm, '')
      .trimEnd(),
    mcpu,
    rest,
  );
  const after = kernel(body.replace(/^-.*\n/gm, '').replace(/^\+/gm, ''), mcpu, rest);
  assert.equal(fixed(before, settings), after);
  assert.deepEqual(diagnose(after, settings), []);
}

const EXEC = 'implicit $exec';
const read = (to: number) => `$vgpr${to} = DS_READ_B32_gfx9 $vgpr0, 0, 0, ${EXEC} :: (load (s32), addrspace 3)`;
const load = (to: number) => `$vgpr${to} = GLOBAL_LOAD_DWORD $vgpr30_vgpr31, 0, 0, ${EXEC}`;
const flat = (to: number) => `$vgpr${to} = FLAT_LOAD_DWORD $vgpr30_vgpr31, 0, 0, ${EXEC}, implicit $flat_scr`;
const use = (from: number) => `$vgpr29 = V_MOV_B32_e32 $vgpr${from}, ${EXEC}`;
const set = (to: number) => `$vgpr${to} = V_MOV_B32_e32 0, ${EXEC}`;
const reads = (count: number) => lines(...Array.from({ length: count }, (_, index) => read(2 + index)));
const SCALAR = '$sgpr2 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0';
const STORE = `GLOBAL_STORE_DWORD $vgpr30_vgpr31, $vgpr28, 0, 0, ${EXEC}`;
const WRITE = `DS_WRITE_B32_gfx9 $vgpr0, $vgpr28, 0, 0, ${EXEC}`;
const EXPORT = `EXP 0, $vgpr1, $vgpr1, $vgpr1, $vgpr1, 0, 0, 15, ${EXEC}`;
const DMA = `GLOBAL_LOAD_LDS_DWORD $vgpr30_vgpr31, 0, 0, implicit $m0, ${EXEC} :: (load (s32), addrspace 1), (store (s32), addrspace 3)`;
const REPEAT = 'S_CBRANCH_SCC1 %bb.1, implicit $scc';
const [LGKM_0, LGKM_1, VM_0, VM_1] = [49279, 49535, 3952, 3953].map((value) => `S_WAITCNT ${value}`) as [
  string,
  string,
  string,
  string,
];

describe('a missing counter wait', () => {
  it('names the load, the register, and the counts needed and present', () => {
    const text = kernel(`${read(1)}
      ${reads(2)}
      S_WAITCNT 50047
      $vgpr9 = V_MOV_B32_e32 $vgpr1, implicit $exec
      ;                      ^^^^^^ warning waitcnt/result-read: v1 is read before DS_READ_B32_gfx9 has written it: needs lgkmcnt(2) on gfx942; the wait above allows 3
      ${use(1)}`);
    check(text, WAITS);
    assert.deepEqual(
      diagnose(text, WAITS)[0]!.related.map(({ range }) => range.start.line),
      [7, 10],
    );
  });

  it('says why only zero will do, and lists further counters', () => {
    const text = kernel(lines(read(1), SCALAR, load(2), LGKM_1, `$vgpr3 = V_ADD_U32_e32 $vgpr1, $vgpr2, ${EXEC}`));
    assert.match(
      diagnose(text, WAITS)[0]!.message,
      /lgkmcnt\(0\) on gfx942, since scalar loads finish in any order; the wait above allows 1. It also needs vmcnt\(0\) for v2$/,
    );
  });

  it('follows the stage', () => {
    const severities = (body) => diagnose(kernel(body), WAITS).map(({ severity }) => severity);
    assert.deepEqual(severities(lines(read(1), use(1))), ['warning']);
    assert.deepEqual(severities(lines(read(1), '$vgpr2 = COPY $vgpr1')), ['hint']);
    assert.deepEqual(severities(lines(read(1), '%0:vgpr_32 = COPY $vgpr1')), []);
  });

  it('is not concluded across a broken line', () => {
    assert.deepEqual(diagnose(kernel(lines(read(1), 'S_WAITCN 0', use(1))), WAITS), []);
  });

  it('is found on the worst path, with that path', () => {
    const body = (wait) =>
      lines('bb.0:', read(1), 'S_CBRANCH_SCC1 %bb.2, implicit $scc', 'bb.1:', read(2), 'bb.2:', read(3), wait, use(1));
    assertFixed(body(`+${LGKM_1}`));
    assert.deepEqual(diagnose(kernel(body('')), WAITS)[0]!.path, [0, 2]);
  });

  const cases: Record<string, Parameters<typeof assertFixed>> = {
    'tightens the wait above, past a NOP': [lines(read(1), `-${VM_0}`, '+S_WAITCNT 112', 'S_NOP 0', use(1))],
    'tightens a soft wait': [lines(read(1), '-S_WAITCNT_soft 49535', `+${LGKM_0}`, use(1))],
    'counts a soft wait': [lines(read(1), 'S_WAITCNT_soft 49279', use(1))],
    'counts the waits of one counter on gfx10': [lines(load(1), 'S_WAITCNT_VMCNT $sgpr_null, 0', use(1)), 'gfx1030'],
    'follows a back edge': [lines('bb.0:', 'bb.1:', `+${LGKM_1}`, use(1), read(1), WRITE, REPEAT, 'bb.2:')],
    'waits above a loop that keeps loads in flight': [
      lines('bb.0:', load(1), `+${VM_0}`, 'bb.1:', use(1), load(2), REPEAT, 'bb.2:'),
    ],
    'waits above a gfx12 loop for LDS': [
      lines('bb.0:', read(1), '+S_WAIT_DSCNT 0', 'bb.1:', use(1), REPEAT, 'bb.2:'),
      'gfx1200',
    ],
    'stays above the terminators': [
      lines(
        'bb.0:',
        '$vcc = S_LOAD_DWORDX2_IMM $sgpr0_sgpr1, 0, 0',
        `+${LGKM_0}`,
        REPEAT,
        'S_CBRANCH_VCCZ %bb.1, implicit $vcc',
        'bb.1:',
      ),
    ],
    'counts stores on vmcnt before gfx10': [lines(load(1), STORE, `+${VM_1}`, use(1))],
    'does not from gfx10 on': [lines(load(1), STORE, '+S_WAITCNT 16240', use(1)), 'gfx1030'],
    'trusts no count beside a flat access on gfx9': [lines(load(1), flat(2), `+${VM_0}`, use(1))],
    'nor while it is still on the other counter': [lines(flat(1), VM_0, load(2), load(3), `+${VM_0}`, use(2))],
    'trusts it on gfx11': [lines(flat(1), flat(2), '+S_WAITCNT 1047', use(1)), 'gfx1100'],
    'guards an overwrite': [lines(load(1), `+${VM_0}`, set(1))],
    'lets a load overwrite a load': [lines(load(1), load(1))],
    'but not on gfx12': [lines(load(1), '+S_WAIT_LOADCNT 0', load(1)), 'gfx1200'],
    'uses the counters of gfx12': [
      lines(SCALAR, read(1), `+S_WAIT_DSCNT 0`, use(1), '+S_WAIT_KMCNT 0', '$sgpr3 = S_MOV_B32 $sgpr2'),
      'gfx1200',
    ],
    'combines them': [lines(load(1), read(2), '-S_WAIT_LOADCNT 0', '+S_WAIT_LOADCNT_DSCNT 0', use(2)), 'gfx1200'],
    "guards an export's data": [lines(EXPORT, use(1), '+S_WAITCNT 53007', set(1)), 'gfx900'],
    "guards an export's EXEC": [lines(EXPORT, '+S_WAITCNT 53007', '$exec = S_MOV_B64 -1'), 'gfx900'],
    "guards a store's data on gfx6": [
      lines(
        `BUFFER_STORE_DWORD_OFFSET $vgpr1, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, ${EXEC}`,
        '+S_WAITCNT 3855',
        set(1),
      ),
      'gfx600',
    ],
    'guards an address on gfx1250': [lines(load(1), load(2), '+S_WAIT_XCNT 0', set(30)), 'gfx1250'],
    'needs no xcnt once the load is back': [
      lines(load(1), '+S_WAIT_LOADCNT 0', `$vgpr30 = V_MOV_B32_e32 $vgpr1, ${EXEC}`),
      'gfx1250',
    ],
    "uses an interpolation's own wait": [
      lines(
        `$vgpr1 = LDS_PARAM_LOAD 0, 0, 0, implicit $m0, ${EXEC}`,
        ...['-7', '+0'].map(
          ([sign, count]) =>
            `${sign}$vgpr2 = V_INTERP_P10_F32_inreg 0, $vgpr1, 0, $vgpr0, 0, $vgpr1, 0, ${count}, implicit $m0, ${EXEC}, implicit $mode`,
        ),
        use(5),
      ),
      'gfx1100',
    ],
    'counts a flat load of global memory on vmcnt alone': [
      lines(`${flat(1)} :: (load (s32), addrspace 1)`, `+${VM_0}`, use(1)),
    ],
    'counts a flat load of LDS on lgkmcnt alone': [
      lines(`${flat(1)} :: (load (s32), addrspace 3)`, `+${LGKM_0}`, use(1)),
    ],
    'waits for DMA before LDS is read': [lines(DMA, load(2), `+${VM_1}`, read(1))],
    'does not count DMA on lgkmcnt': [lines(read(1), DMA, `-${LGKM_1}`, `+${LGKM_0}`, use(1))],
    'as llc 22 does': [lines(read(1), DMA, LGKM_1, use(1)), 'gfx942', AS_LLC],
    'waits for a read that is older than lgkmcnt can count': [lines(read(1), reads(16), '+S_WAITCNT 52863', use(1))],
    'drains everything at an old barrier': [lines(STORE, WRITE, '+S_WAITCNT 112', 'S_BARRIER'), 'gfx908'],
    'suggests a wait for an LDS write at a new one': [lines(STORE, WRITE, `+${LGKM_0}`, 'S_BARRIER')],
    'which llc 22 does not': [lines(WRITE, 'S_BARRIER'), 'gfx942', AS_LLC],
    'leaves to a callee all but its address': [
      lines(
        load(1),
        '$sgpr4_sgpr5 = S_LOAD_DWORDX2_IMM $sgpr0_sgpr1, 0, 0',
        `+${LGKM_0}`,
        '$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu',
        use(1),
      ),
    ],
    'follows a GWS operation within its block': [
      lines('bb.0:', `DS_GWS_INIT $vgpr0, 0, implicit $m0, ${EXEC}`, `+${LGKM_0}`, 'bb.1:'),
      'gfx900',
    ],
    'follows every access with precise memory': [
      lines(load(1), `+${VM_0}`, use(5)),
      'gfx942',
      WAITS,
      { mattr: '+precise-memory' },
    ],
    'renews VCCZ after a scalar load on gfx7': [
      lines(
        'bb.0:',
        SCALAR,
        '+S_WAITCNT 127',
        '+$vcc = S_MOV_B64 $vcc',
        'S_CBRANCH_VCCZ %bb.1, implicit $vcc',
        'bb.1:',
      ),
      'gfx700',
    ],
    'stays out of a hard clause': [
      lines(read(30), '+S_WAITCNT 49279', 'BUNDLE {', 'S_CLAUSE 1', load(1), load(2), '}'),
      'gfx1030',
    ],
    'goes inside another memory bundle': [lines(read(28), 'BUNDLE {', load(1), `+${LGKM_0}`, STORE, '}')],
  };
  for (const [what, parameters] of Object.entries(cases)) it(what, () => assertFixed(...parameters));

  it('lets alias scopes part a read from a DMA load', () => {
    const dma = DMA.replace(
      '(store (s32), addrspace 3)',
      '(store (s32) into %ir.a, !alias.scope !0, !noalias !1, addrspace 3)',
    );
    const scoped = (own, other) =>
      read(1).replace(', addrspace', ` from %ir.b, !alias.scope ${own}, !noalias ${other}, addrspace`);
    assertFixed(lines(dma, scoped('!1', '!0')));
    assertFixed(lines(dma, `+${VM_0}`, scoped('!0', '!1')));
  });

  it("gets one fix for all of the file's GPUs", () => {
    const text = `# RUN: llc -mtriple=amdgcn -mcpu=gfx1100 -run-pass=none %s\n${kernel(lines(read(1), use(1)))}`;
    const [only, ...more] = diagnose(text, WAITS);
    assert.deepEqual([only!.gpus, more], [['gfx1100', 'gfx942'], []]);
    assert.deepEqual(diagnose(open(text).source.applyEdits(only!.fixes[0]!.edits()).toString(), WAITS), []);
  });
});

describe('a callable function', () => {
  const RETURN = 'S_SETPC_B64_return $sgpr30_sgpr31';
  it('waits at its entry and before it returns', () => {
    assert.equal(fixed(mir(lines(read(1), RETURN)), WAITS), mir(lines('S_WAITCNT 0', read(1), LGKM_0, RETURN)));
  });

  it("keeps llc's order of the entry waits", () => {
    const all = ['LOADCNT_DSCNT', 'EXPCNT', 'SAMPLECNT', 'BVHCNT', 'KMCNT'].map((name) => `S_WAIT_${name} 0`);
    const body = (waits) => mir(lines(...waits, RETURN), { mcpu: 'gfx1200' });
    assert.equal(fixed(body([all[1], all[3]]), WAITS), body(all));
  });

  it('is assumed without evidence only by llc', () => {
    assert.deepEqual(diagnose(mir('S_ENDPGM 0'), WAITS), []);
    assert.equal(diagnose(mir('S_ENDPGM 0'), AS_LLC)[0]!.code, 'waitcnt/function-entry');
  });
});

describe('what a wait protects', () => {
  it('is the loads that it retires, with their first consumers on each path', () => {
    const context = contextOf(
      kernel(
        lines(
          'bb.0:',
          read(1),
          read(2),
          read(3),
          LGKM_1,
          'S_CBRANCH_SCC1 %bb.2, implicit $scc',
          'bb.1:',
          use(1),
          use(1),
          'bb.2:',
          set(1),
        ),
      ),
    );
    const { instructions } = context.fn;
    const place = (instruction) => instructions.indexOf(instruction);
    const found = awaitedBy(context, instructions[3]!).map((each) => [
      place(each.producer),
      each.register?.shortName,
      each.count,
      each.consumers.map(place).sort((a, b) => a - b),
    ]);
    assert.deepEqual(found, [
      [0, 'v1', 2, [5, 7]],
      [1, 'v2', 1, []],
    ]);
  });
});

describe('on random functions', () => {
  it('the fixes of one analysis leave no wait missing', () => {
    const property = fc.property(programs, (program) => {
      const document = open(mir(program.body, program), AS_LLC);
      const edits = document.diagnostics().flatMap(({ fixes }) => fixes[0]!.edits());
      assert.deepEqual(
        diagnose(document.source.applyEdits(edits).toString(), AS_LLC).map(({ message }) => message),
        [],
      );
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it('the result after edits of a long block equals a fresh one', () => {
    const settings = { only: ['waitcnt', 'spare'] };
    const summary = (found) => found.map(({ range, message }) => `${range.start.line} ${message}`);
    const property = fc.property(
      programs,
      fc.array(fc.noBias(fc.nat(9999)), { minLength: 4, maxLength: 4 }),
      (program, picks) => {
        const straight = program.body.replace(/^(bb\.|S_CBRANCH|S_ENDPGM).*\n?/gm, '');
        const body = `bb.0:\nbb.1:\n${straight.repeat(1 + 400 / straight.split('\n').length)}${REPEAT}\nbb.2:`;
        const document = open(fixed(kernel(body, program.mcpu), WAITS), settings);
        for (const pick of picks) {
          document.diagnostics();
          const line = 8 + (pick % Math.max(1, document.source.toString().split('\n').length - 13));
          const range = { start: { line, character: 0 }, end: { line: line + (pick & 1), character: 0 } };
          document.source = document.source.applyEdits([{ range, newText: '    S_NOP 1\n' }]);
          assert.deepEqual(summary(document.diagnostics()), summary(diagnose(document.source.toString(), settings)));
        }
      },
    );
    fc.assert(property, { seed: 2, numRuns: 40 });
  });
});
