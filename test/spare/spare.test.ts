import assert from 'node:assert/strict';
import fc from 'fast-check';
import { check, diagnose, fixed, mir, open } from '../support/analyse.ts';
import { KERNEL, programs } from '../waitcnt/programs.ts';

// With a release given, no file is verified just to choose one.
const SPARE = { only: ['spare'], llvm: '22' };
const kernel = (body: string, mcpu = 'gfx942', rest = {}) =>
  mir(`${body}\nS_ENDPGM 0`, { mcpu, header: KERNEL, ...rest });
const messages = (text: string) => diagnose(text, SPARE).map(({ message }) => message);
const withRunLine = (mcpu: string, text: string) =>
  `# RUN: llc -mtriple=amdgcn -mcpu=${mcpu} -run-pass=none %s\n${text}`;

const read = (to: number) => `$vgpr${to} = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec :: (load (s32), addrspace 3)`;
const use = (from: number) => `$vgpr9 = V_MOV_B32_e32 $vgpr${from}, implicit $exec`;
const WRITE = 'DS_WRITE_B32_gfx9 $vgpr0, $vgpr8, 0, 0, implicit $exec :: (store (s32), addrspace 3)';
const [LGKM_0, LGKM_1] = ['S_WAITCNT 49279', 'S_WAITCNT 49535'];
const lines = (...texts: string[]) => texts.join('\n');

describe('spare/wait', () => {
  it('loosens a wait when a later one covers the rest', () => {
    const around = (wait) => kernel(lines(read(1), read(2), wait, use(1), LGKM_0, use(2)));
    check(around(`${LGKM_0}\n; <- ^^^^^^^^^^^^^^^ hint spare/wait: lgkmcnt(1) is enough here on gfx942`), SPARE);
    assert.equal(fixed(around(LGKM_0), SPARE), around(LGKM_1));
    assert.ok(diagnose(around(LGKM_0), SPARE)[0]!.isUnnecessary);
  });

  it('is left alone by a plain fix', () => {
    const text = kernel(lines(LGKM_0, use(1), 'S_NOP 3'));
    assert.equal(messages(text).length, 2);
    assert.equal(fixed(text), text);
  });

  it('removes only one of two waits that each could go', () => {
    const text = kernel(lines(read(1), LGKM_0, use(5), LGKM_0, use(1)));
    assert.equal(fixed(text, SPARE), kernel(lines(read(1), use(5), LGKM_0, use(1))));
  });

  it('judges a wait only as far as the one that covers it', () => {
    const below = lines(use(5), LGKM_0, WRITE, '$sgpr2 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0', LGKM_1, use(1));
    assert.equal(fixed(kernel(lines(read(1), LGKM_0, below)), SPARE), kernel(lines(read(1), below)));
  });

  it('drops one counter of a combined wait', () => {
    const around = (wait) => kernel(lines(read(1), wait, use(1)), 'gfx1200');
    assert.equal(fixed(around('S_WAIT_LOADCNT_DSCNT 0'), SPARE), around('S_WAIT_DSCNT 0'));
  });

  it('looks down every path, and round a loop', () => {
    const diamond = (last) =>
      lines('bb.0:', read(1), LGKM_0, 'S_CBRANCH_SCC1 %bb.2, implicit $scc', 'bb.1:', LGKM_0, use(1), 'bb.2:', last);
    assert.deepEqual(
      diagnose(kernel(diamond(use(1))), SPARE).map(({ range }) => range.start.line),
      [11],
    );
    assert.deepEqual(
      diagnose(kernel(diamond(use(2))), SPARE).map(({ range }) => range.start.line),
      [8],
    );
    const loop = lines(
      'bb.0:',
      'bb.1:',
      use(1),
      read(1),
      LGKM_0,
      use(5),
      'S_CBRANCH_SCC1 %bb.1, implicit $scc',
      'bb.2:',
    );
    assert.deepEqual(messages(kernel(loop)), []);
  });

  const kept = {
    'a store': lines(WRITE, LGKM_0, use(5)),
    'a barrier further down': lines(read(1), LGKM_0, use(5), 'S_BARRIER'),
    'a barrier, with nothing outstanding': lines(LGKM_0, 'S_BARRIER'),
    'an atomic below': lines(read(1), LGKM_0, use(5), 'GLOBAL_ATOMIC_ADD $vgpr2_vgpr3, $vgpr4, 0, 0, implicit $exec'),
    'an atomic load': lines(read(1).replace('load', 'load acquire'), LGKM_0, use(5)),
    'a volatile load': lines(read(1).replace('load', 'volatile load'), LGKM_0, use(5)),
    'a fence before a store': lines(read(1), LGKM_0, use(5), WRITE),
    'inline assembly above': lines('INLINEASM &"ds_read_b32 v1, v0", 1', use(5), LGKM_0, use(1)),
    'inline assembly below': lines(read(1), LGKM_0, use(5), 'INLINEASM &"v_mov_b32 v2, v1", 1'),
    'a timer': lines(read(1), LGKM_0, use(5), '$sgpr0_sgpr1 = S_MEMTIME'),
    'a wait state': lines(
      '$vgpr1 = V_MOV_B32_e32 0, implicit $exec',
      use(5),
      LGKM_0,
      '$vgpr2 = V_MOV_B32_dpp $vgpr2, $vgpr1, 1, 15, 15, 0, implicit $exec',
    ),
  };
  for (const [what, body] of Object.entries(kept)) {
    it(`keeps a wait that may stand for ${what}`, () => assert.deepEqual(messages(kernel(body)), []));
  }

  it('asks the IR whether there is a fence', () => {
    const withIr = (line) =>
      kernel(lines(read(1), LGKM_0, use(5), read(2)), 'gfx942', {
        ir: `define amdgpu_kernel void @example() {\n  ${line}\n  ret void\n}`,
      });
    assert.equal(messages(withIr('')).length, 1);
    assert.deepEqual(messages(withIr('fence syncscope("workgroup") acq_rel')), []);
  });

  it("keeps a callable function's first wait", () => {
    assert.deepEqual(messages(mir(lines('S_WAITCNT 0', use(1), 'S_SETPC_B64_return $sgpr30_sgpr31'))), []);
  });

  it('keeps the S_WAITCNT 0 that ends a gfx10 hazard', () => {
    const load = '$vgpr1 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr0, 0, 0, implicit $exec';
    assert.deepEqual(messages(kernel(lines(load, 'S_WAITCNT 0', '$sgpr0 = S_MOV_B32 0'), 'gfx1010')), []);
  });

  describe('asks the hazard rules', () => {
    const LOAD = '$vgpr1 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr0, 0, 0, implicit $exec';
    const SCALAR = '$sgpr9 = S_MOV_B32 0';
    const OVERWRITE = '$sgpr0 = S_MOV_B32 0';
    const count = (mcpu, ...body) => messages(kernel(lines(...body), mcpu)).length;

    it('however far below the consumer is', () => {
      const between = ['bb.1:', ...Array(300).fill(SCALAR)];
      assert.equal(count('gfx1010', 'bb.0:', LOAD, 'S_WAITCNT 0', ...between, OVERWRITE), 0);
      assert.equal(count('gfx1010', 'bb.0:', LOAD, 'S_WAITCNT 0', ...between, use(5), OVERWRITE), 1);
      assert.equal(count('gfx1030', 'bb.0:', LOAD, 'S_WAITCNT 0', ...between, OVERWRITE), 1);
    });

    it('about a scalar load whose source a VALU overwrites', () => {
      const around = (to) => [
        '$sgpr2 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0',
        LGKM_0,
        `$sgpr${to} = V_READFIRSTLANE_B32 $vgpr0, implicit $exec`,
      ];
      assert.equal(count('gfx1010', ...around(0)), 0);
      assert.equal(count('gfx1010', ...around(5)), 1);
    });

    it('about a direct LDS load', () => {
      const around = (to) => [
        LOAD,
        'S_WAITCNT 0',
        SCALAR,
        `$vgpr${to} = LDS_DIRECT_LOAD 0, implicit $m0, implicit $exec`,
      ];
      assert.equal(count('gfx1100', ...around(0)), 0);
      assert.equal(count('gfx1100', ...around(7)), 1);
    });

    it('with the earlier hints taken', () => {
      assert.equal(count('gfx1010', LOAD, 'S_WAITCNT 0', SCALAR, 'S_WAITCNT 0', OVERWRITE), 1);
    });
  });

  it('is silent while a wait is missing', () => {
    assert.deepEqual(messages(kernel(lines(read(1), use(1), LGKM_0, use(5)))), []);
  });

  it('must read the same on every GPU', () => {
    const text = kernel(lines(read(1), read(2), LGKM_0, use(1), LGKM_0, use(2)));
    assert.match(messages(withRunLine('gfx90a', text))[0]!, /gfx90a and gfx942/);
    assert.deepEqual(messages(withRunLine('gfx1100', text)), []);
  });
});

describe('spare/nop', () => {
  const WRITE_SGPR = '$sgpr4 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec';
  const READ_LANE = '$sgpr5 = V_READLANE_B32 $vgpr1, $sgpr4';

  it('shortens a NOP to what its hazard needs', () => {
    const around = (nop) => kernel(lines(WRITE_SGPR, nop, READ_LANE), 'gfx900');
    check(
      around(
        'S_NOP 7\n; <- ^^^^^^^ hint spare/nop: only 4 of these 8 wait states on gfx900; S_NOP 3 saves 4 wait states',
      ),
      SPARE,
    );
    assert.equal(fixed(around('S_NOP 7'), SPARE), around('S_NOP 3'));
    assert.equal(fixed(around('S_NOP 3\nS_NOP 3'), SPARE), around('S_NOP 3'));
  });

  it('keeps what the shortest path needs', () => {
    const around = (nop) =>
      kernel(
        lines(
          'bb.0:',
          WRITE_SGPR,
          'S_CBRANCH_SCC1 %bb.2, implicit $scc',
          'bb.1:',
          use(1),
          use(1),
          'bb.2:',
          nop,
          READ_LANE,
        ),
        'gfx900',
      );
    assert.equal(fixed(around('S_NOP 7'), SPARE), around('S_NOP 2'));
  });

  it('keeps what any GPU needs', () => {
    const text = kernel(lines(WRITE_SGPR, 'S_NOP 3', READ_LANE), 'gfx1030');
    assert.equal(messages(text).length, 1);
    assert.deepEqual(messages(withRunLine('gfx900', text)), []);
  });

  it('keeps a NOP that ends a clause for a later member', () => {
    const load = (to, from) => `$vgpr${to} = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr${from}, 0, 0, implicit $exec`;
    const body = lines(load(1, 10), 'S_NOP 0', load(2, 0), load(3, 0), load(4, 0), load(5, 0), load(10, 0));
    assert.deepEqual(messages(kernel(body, 'gfx900')), []);
  });

  it("keeps llc's fixed sequences, and NOPs near inline assembly", () => {
    const exported = 'EXP 0, $vgpr0, $vgpr0, $vgpr0, $vgpr0, 0, 0, 15, implicit $exec';
    assert.deepEqual(
      messages(kernel(lines('S_SETPRIO 2', exported, 'S_SETPRIO 0', 'S_NOP 0', 'S_NOP 0'), 'gfx1150')),
      [],
    );
    assert.deepEqual(messages(kernel(lines('S_NOP 0', 'S_SENDMSG 3, implicit $exec, implicit $m0'), 'gfx1100')), []);
    assert.deepEqual(messages(kernel(lines('INLINEASM &"v_nop", 1', 'S_NOP 1'))), []);
  });

  it('speaks in a test of a pass only when asked, and never before the pass', () => {
    const text = kernel('S_NOP 3').replace('=none', '=post-RA-hazard-rec');
    const codes = (file, settings?) =>
      diagnose(file, settings)
        .map(({ code }) => code)
        .filter((code) => code.startsWith('spare'));
    assert.deepEqual(codes(text), []);
    assert.deepEqual(codes(text, { stage: 'final' }), ['spare/nop']);
    assert.deepEqual(codes(kernel('S_NOP 3\n$vgpr0 = COPY $vgpr1'), SPARE), []);
  });
});

describe('spare fixes', () => {
  const SAFETY = { only: ['waitcnt', 'hazard', 'sgpr-wait'], llvm: '22' };
  const problems = (text) => diagnose(text, SAFETY).map(({ code, message }) => `${code}: ${message}`);
  /** Code with nothing missing, and a seed that picks among the fixes. */
  const complete = fc
    .tuple(programs, fc.infiniteStream(fc.noBias(fc.nat(999))))
    .map(([program, picks]) => ({ text: fixed(mir(program.body, program), SAFETY), picks }));

  it('never bring about a hazard or a missing wait, one by one in any order', () => {
    let applied = 0;
    const property = fc.property(complete, ({ text, picks }) => {
      for (let found = diagnose(text, SPARE); found.length > 0; found = diagnose(text, SPARE), applied++) {
        text = open(text)
          .source.applyEdits(found[picks.next().value % found.length]!.fixes[0]!.edits())
          .toString();
        assert.deepEqual(problems(text), []);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
    assert.ok(applied > 500, `only ${applied} fixes were tried`);
  });

  it('nor does any selection of those offered at once', () => {
    const property = fc.property(complete, fc.integer({ min: 1, max: 4 }), ({ text, picks }, share) => {
      const chosen = diagnose(text, SPARE).filter(() => picks.next().value % 4 < share);
      const edits = chosen.flatMap(({ fixes }) => fixes[0]!.edits());
      assert.deepEqual(problems(open(text).source.applyEdits(edits).toString()), []);
    });
    fc.assert(property, { seed: 2, numRuns: 600 });
  });
});
