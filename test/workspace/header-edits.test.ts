import assert from 'node:assert/strict';
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import fc from 'fast-check';
import { asMir } from '../../server/src/frontend/mir/mir-function.ts';
import { perFunction } from '../../server/src/mir/machine-function.ts';
import { perSubtarget } from '../../server/src/model/context.ts';
import { ALL_CHECKS } from '../../server/src/rules/index.ts';
import { MirDocument } from '../../server/src/workspace/document.ts';
import { diagnose, mir, open } from '../support/analyse.ts';
import { releases } from '../support/isa.ts';
import { DPP, WRITE } from '../support/samples.ts';
import { plain } from '../support/plain.ts';
import { startAnalysis } from '../support/edited.ts';

const FILLER = '$sgpr40 = S_MOV_B32 0\n'.repeat(150);
const IR = `
  @a = addrspace(3) global [128 x i32] poison
  @b = addrspace(3) global [128 x i32] poison
  declare void @callee()
  define amdgpu_kernel void @example(ptr addrspace(3) %one, ptr addrspace(3) %two) #0 {
  entry:
    %slot = alloca i32, addrspace(5)
    %from = getelementptr i32, ptr addrspace(3) @a, i32 1
    %to = getelementptr i32, ptr addrspace(3) @b, i32 1
    %unused = add i32 1, 2
    ret void
  }
  attributes #0 = { nounwind "amdgpu-num-vgpr"="8" }
  !0 = !{!2}
  !1 = !{!3}
  !2 = distinct !{!2, !4}
  !3 = distinct !{!3, !4}
  !4 = distinct !{!4}`;
const HEADER = `
  alignment: 4
  tracksRegLiveness: true
  frameInfo:
    stackSize: 4
  stack:
    - { id: 0, name: slot, size: 4, alignment: 4 }
    - { id: 1, size: 4,
        alignment: 4 }
  machineFunctionInfo:
    isEntryFunction: true
    stackPtrOffsetReg: '$sgpr32'`;
const acrossBarrier = (read: string, write: string) => `
  $vgpr2 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec :: (load (s32) from ${read}, addrspace 3)
  S_BARRIER
  DS_WRITE_B32_gfx9 $vgpr1, $vgpr0, 0, 0, implicit $exec :: (store (s32) into ${write}, addrspace 3)
  S_WAITCNT 49279
  S_BARRIER
  ${FILLER}`;
const PHYSICAL = mir(
  `bb.0.entry:
   liveins: $vgpr0, $vgpr1
   ${FILLER}
   ${acrossBarrier('%ir.from', '%ir.to')}
   ${acrossBarrier('%ir.one, !alias.scope !0', '%ir.two, !noalias !0')}
   $sgpr0 = S_MOV_B32 $sgpr32
   $vgpr3 = V_MOV_B32_e32 $vgpr200, implicit $exec
   ${FILLER}
   $sgpr1 = S_MOV_B32 %stack.1
   $sgpr2 = S_MOV_B32 target-flags(amdgpu-abs32-lo) @callee
   ${FILLER}
   S_ENDPGM 0`,
  { mcpu: 'gfx942', ir: IR, header: HEADER },
);
const PENDING = PHYSICAL.replace('pass=none', 'pass=si-shrink').replace('S_ENDPGM 0', `${WRITE}\n    ${DPP}`);
const ROWS = Array.from({ length: 300 }, (_, id) => `  - { id: ${id}, class: sreg_32, preferred-register: '' }`);
const VIRTUAL = mir(`${ROWS.map((_, id) => `%${id} = S_MOV_B32 ${id}`).join('\n')}\nS_ENDPGM 0`, {
  mcpu: 'gfx942',
  ir: IR,
  header: `tracksRegLiveness: true\nregisters:\n${ROWS.join('\n')}`,
});

/** Each brings about a finding in code that was clean, and whose checks were kept. */
const CHANGES = [
  [PHYSICAL, 'a reserved register', "'$sgpr32'", "'$sgpr33'", 'verify/undefined-physical-register'],
  [PHYSICAL, 'a frame object', 'id: 1,', 'id: 2,', 'syntax/undefined-stack-object'],
  [PHYSICAL, 'an alloca', '%slot =', '%other =', 'syntax/undefined-ir-name'],
  [PHYSICAL, 'a value', '%to =', '%other =', 'syntax/undefined-ir-name'],
  [PHYSICAL, 'a block', '  entry:', '  start:', 'syntax/undefined-ir-name'],
  [PHYSICAL, 'a function', '@callee()', '@other()', 'syntax/undefined-ir-name'],
  [
    PHYSICAL,
    'an attribute',
    '"amdgpu-num-vgpr"="8"',
    '"amdgpu-flat-work-group-size"="1,64"',
    'verify/undefined-physical-register',
  ],
  [PHYSICAL, 'a GEP', '@b, i32 1', '@a, i32 1', 'waitcnt/lds-read-at-barrier'],
  [PHYSICAL, 'a list of scopes', '!0 = !{!2}', '!0 = !{}', 'waitcnt/lds-read-at-barrier'],
  [PHYSICAL, 'a property', 'alignment: 4\n', 'isSSA: true\nnoPhis: maybe\n', 'syntax/yaml-bad-value'],
  [
    PHYSICAL.replace('Liveness: true', 'Liveness: false').replace('$vgpr0, $vgpr1\n', '$vgpr0\n'),
    'tracksRegLiveness',
    'Liveness: false',
    'Liveness: true',
    'verify/undefined-physical-register',
  ],
  [PHYSICAL, 'the GPU', 'mcpu=gfx942', 'mcpu=gfx1200', 'verify/unsupported-opcode'],
  [PENDING, 'the pass that is run', 'pass=si-shrink', 'pass=post-RA-hazard-rec', 'warning hazard/dpp-after-vgpr-write'],
  [PENDING, 'a RUN line that names no pass', '-run-pass=si-shrink', '', 'verify/falls-off-function'],
  [VIRTUAL, 'a register class', 'id: 200, class: sreg_32', 'id: 200, class: vreg_64', 'verify/register-class'],
  [VIRTUAL, 'a register id', 'id: 200,', 'id: 20,', 'syntax/duplicate-register-id'],
] as const;

function setText(document: MirDocument, text: string) {
  document.source = document.source.replaceLines(0, document.source.lines.length - 1, text);
}

function assertFresh(document: MirDocument) {
  assert.deepEqual(plain(document.diagnostics()), plain(diagnose(document.source.toString())));
}

describe('an edit of the header, the IR or a RUN line gives what a fresh check gives', () => {
  for (const [text, what, from, to, code] of CHANGES) {
    it(`for ${what}`, () => {
      const document = open(text);
      const has = () => document.diagnostics().some((each) => `${each.severity} ${each.code}`.endsWith(code));
      for (const [version, isFound] of [
        [text, false],
        [text.replace(from, to), true],
        [text, false],
      ] as const) {
        setText(document, version);
        assert.equal(
          has(),
          isFound,
          document
            .diagnostics()
            .map((each) => `${each.code} ${each.message}`)
            .join('\n'),
        );
        assertFresh(document);
      }
    });
  }

  for (const [name, text] of Object.entries({ physical: PHYSICAL, virtual: VIRTUAL })) {
    it(`in any sequence, with ${name} registers`, () => {
      const changes = CHANGES.filter(([own]) => own === text);
      const edit = fc.record({
        kind: fc.constantFrom('change', 'change', 'cut', 'delete', 'copy', 'indent', 'comment', 'undo', 'body'),
        at: fc.noBias(fc.nat(9999)),
        asks: fc.nat(4),
      });
      const property = fc.property(fc.array(edit, { minLength: 12, maxLength: 12 }), (edits) => {
        const document = open(text);
        const history = [text];
        document.diagnostics();
        for (const { kind, at, asks } of edits) {
          const { lines } = document.source;
          const above = lines.findIndex((each) => each.startsWith('body:')) + 1 || lines.length - 1;
          const line = kind === 'body' ? at % (lines.length - 1) : at % above;
          const old = lines[line];
          const typed = {
            cut: `${old.slice(0, at % (old.length + 1))}\n`,
            copy: `${old}\n${old}\n`,
            indent: `${at % 2 ? ` ${old}` : old.slice(1)}\n`,
            comment: `${old}\n  # note\n`,
          };
          const [, , from, to] = changes[at % changes.length];
          const now = document.source.toString();
          if (kind === 'undo') setText(document, history.pop() ?? text);
          else if (kind === 'change')
            setText(document, now.includes(from) ? now.replace(from, to) : now.replace(to, from));
          else document.source = document.source.replaceLines(line, line + 1, typed[kind] ?? '');
          if (kind !== 'undo') history.push(now);
          if (asks === 0) startAnalysis(document);
          else assertFresh(document);
        }
      });
      fc.assert(property, { seed: 5, numRuns: Number(process.env.EDIT_RUNS ?? 4), endOnFailure: true });
    });
  }
});

describe('the state of a check', () => {
  /** Whether it is made anew, for each edit. */
  function renewals(runs: ((context, state: () => void) => void)[], edits: string[][]) {
    let count = 0;
    const stateOf = perSubtarget(() => ++count);
    const { rules } = ALL_CHECKS.functionChecks[0];
    const functionChecks = runs.map((run) => ({ rules, run: (context) => run(context, () => stateOf(context)) }));
    const document = new MirDocument(PHYSICAL, releases, DEFAULT_SETTINGS, { fileChecks: [], functionChecks });
    document.diagnostics();
    return edits.map(([from, to]) => {
      const before = count;
      setText(document, document.source.toString().replace(from, to));
      document.diagnostics();
      return count > before;
    });
  }
  const ENTRY = ['isEntryFunction: true', 'isEntryFunction: false'];
  const UNREAD = [
    ['stackSize: 4', 'stackSi'],
    ['stackSi', 'stackSize: 8\n  hasCalls: true'],
    ['add i32 1, 2', 'mul i32 1, 2'],
    ['nounwind', 'nounwind cold'],
    ['-run-pass=none', '-amdgpu-option -run-pass=none'],
  ];

  for (const [what, read, edit] of [
    ['a field', ({ fn }) => fn.info.isEntryFunction, ENTRY],
    ['a field, through an analysis', ({ fn }) => isEntry(fn), ENTRY],
    ['an attribute', ({ attributes }) => attributes.get('amdgpu-num-vgpr'), ['="8"', '="16"']],
    ['a pass', ({ subtargets }) => subtargets[0].commands[0].passes, ['pass=none', 'pass=greedy']],
    ['an instruction', ({ ir }) => ir.body.operatorOf('%to'), ['@b, i32 1', '@b, i32 2']],
  ] as const) {
    it(`lasts until ${what} that it read changes`, () => {
      const run = (context, state) => [state(), read(context)];
      assert.deepEqual(renewals([run], [...UNREAD, [...edit]]), [...UNREAD.map(() => false), true]);
    });
  }
  const isEntry = perFunction((fn) => fn.info.isEntryFunction);

  it('goes with what another user of it read, but not with what a stranger read', () => {
    const [uses, reads] = [(_, state) => state(), ({ fn }) => fn.info.isEntryFunction];
    assert.deepEqual(renewals([uses, (context, state) => [state(), reads(context)]], [ENTRY]), [true]);
    assert.deepEqual(renewals([uses, reads], [ENTRY]), [false]);
  });

  it('goes with any edit of the header if it read the tree', () => {
    const run = ({ fn }, state) => [state(), asMir(fn).header];
    assert.deepEqual(renewals([run], UNREAD), [true, true, false, false, false]);
  });
});

it('a fix in the header can be applied after an edit of the body', () => {
  const document = open(VIRTUAL.replace('id: 200,', 'id: 20,'));
  document.diagnostics();
  setText(document, document.source.toString().replace('S_ENDPGM 0', 'S_NOP 0\n    S_ENDPGM 0'));
  assertFresh(document);
});

describe('rows that differ only in their id and offset', () => {
  it('keep their own values and columns', () => {
    const rows = [0, 7, 1234].map(
      (id) => `  - { id: ${id}, type: default, offset: ${id * 16}, size: 4, alignment: 3 }`,
    );
    const text = mir('S_ENDPGM 0', { header: `fixedStack:\n${rows.join('\n')}` });
    const document = open(text);
    const { objects } = document.contextOf(document.outline.functions[0]).fn.info;
    assert.deepEqual(
      Array.from(objects['fixed-stack'], ([id, { offset }]) => [id, offset]),
      [0, 7, 1234].map((id) => [id, id * 16]),
    );
    assert.deepEqual(
      document.diagnostics().map(({ range: { start, end } }) => [start.character, end.character]),
      rows.map((row) => [row.lastIndexOf('3'), row.lastIndexOf('3') + 1]),
    );
  });
});

describe('a broken row of the header', () => {
  it('costs one error, and leaves the other rows declared', () => {
    const found = diagnose(
      VIRTUAL.replace("id: 100, class: sreg_32, preferred-register: '' }", 'id: 100, cla').replace(
        'id: 123, class: sreg_32',
        'id: 123, class: sreg_33',
      ),
    );
    const lines = VIRTUAL.split('\n');
    const lineOf = (id: number) => lines.indexOf(ROWS[id]);
    const column = ROWS[123].indexOf('sreg_32');
    assert.deepEqual(
      found.map(({ code, range: { start, end } }) => [code, start.line, start.character, end.character]),
      [
        ['syntax/syntax-error', lineOf(100), 2, '  - { id: 100, cla'.length],
        ['syntax/unknown-register-class', lineOf(123), column, column + 'sreg_33'.length],
      ],
    );
  });
});
