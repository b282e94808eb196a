// The counter rules of AMD's manuals and Mesa, and LLVM's changes to SIInsertWaitcnts after release 22.
import { fromFixture, mirOf, type Row, type Section } from './row.ts';

const MESA = 'Mesa';
const MANUALS = 'CDNA5 5.7.1';

const ruled = (source: string, what: string, rule: string, title?: string): Row => ({
  what,
  source,
  rules: [`waitcnt/${rule}`],
  probes: [fromFixture(`waitcnt/${rule}`, title)],
});

const inCode = (source: string, what: string, rule: string, gpu: string, lines: string[]): Row => ({
  ...ruled(source, what, rule),
  probes: [{ text: mirOf(gpu, [...lines, 'S_ENDPGM 0']) }],
});

/** llc follows the mode only where its own flag turns it on. */
function expert(source: string, what: string, title: string): Row {
  const { text } = fromFixture('waitcnt/expert-scheduling', title);
  const probes = [{ text: text.replace(' -run-pass', ' -amdgpu-expert-scheduling-mode -run-pass') }];
  return { what, source, rules: ['waitcnt/expert-scheduling'], probes };
}

const noRule = (source: string, what: string, note: string): Row => ({ what, source, note });

const EXEC = 'implicit $exec';
const flatLoad = `$vgpr2 = FLAT_LOAD_DWORD $vgpr0_vgpr1, 0, 0, ${EXEC}, implicit $flat_scr`;
const scalarLoad = (to: number) => `$sgpr${to} = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0`;
const tensorLoad = fromFixture('waitcnt/async-copy', 'a tensor load that nothing waits for');

/** llc's pass is given the `_soft` wait that the memory legalizer puts after the write-back, and may drop it. */
function writeback(source: string, what: string, softWait: string, title?: string): Row {
  const { text } = fromFixture('waitcnt/release-before-writeback', title);
  const forLlc = text.replace(/^ +(?:BUFFER_WBL2|GLOBAL_WB).*\n/m, `$&    ${softWait}\n`);
  return { what, source, rules: ['waitcnt/release-before-writeback'], probes: [{ text, forLlc }] };
}

export const counters: Section = {
  title: 'Counters and memory',
  introduction: `Numbers are pull requests of llvm-project. They were found by search and by comparing \`SIInsertWaitcnts.cpp\` of
release 22 with that of the main branch, not from the complete history. Mesa is \`aco_insert_waitcnt.cpp\`. A change that only
lets a wait be looser has no rule to ask llc about.`,
  rows: [
    ruled(MANUALS, 'A loaded register is read', 'result-read'),
    inCode(MANUALS, 'Scalar loads return in any order', 'result-read', 'gfx1250', [
      scalarLoad(4),
      scalarLoad(5),
      'S_WAIT_KMCNT 1',
      '$sgpr6 = S_MOV_B32 $sgpr4',
    ]),
    inCode(MANUALS, 'Two flat loads write one VGPR', 'result-overwritten', 'gfx1250', [flatLoad, flatLoad]),
    writeback(MANUALS, 'A cache write-back counts on storecnt', 'S_WAIT_STORECNT_soft 0', 'gfx12'),
    noRule(
      MANUALS,
      'A cache invalidation is done only when its counter says so',
      'It is counted. Which later accesses rely on it does not show in the code.',
    ),
    noRule(
      MANUALS,
      'A full counter stalls the next instruction',
      'Only the rules for copies, write-backs and barriers rely on it. The others ask for the wait that llc does.',
    ),
    ruled('CDNA5 10.8', 'An asynchronous load counts on asynccnt', 'async-copy'),
    ruled('CDNA5 10.8', 'So does a store from LDS', 'async-copy', 'a write over what a store has yet to read'),
    ruled(
      'CDNA5 10.8',
      'Two asynchronous loads may write LDS in any order',
      'async-copy',
      'two loads of the same bytes',
    ),
    {
      ...ruled('CDNA5 10.11', 'A tensor copy counts on tensorcnt', 'async-copy'),
      probes: [{ ...tensorLoad, renamed: { 23: ['_D2', '_d2'] } }],
    },
    ruled('MI300, S_BARRIER', 'A barrier waits for no LDS read', 'lds-read-at-barrier'),
    ruled('MI300, S_BARRIER', 'A barrier waits for no LDS write', 'lds-write-at-barrier'),

    ruled(MESA, 'The source of an export is overwritten', 'source-overwritten'),
    ruled(MESA, 'A jump to other code leaves nothing outstanding', 'return'),
    {
      ...ruled(MESA, 'MSG_DEALLOC_VGPRS frees scratch memory too', 'dealloc-vgprs'),
      note: 'llc does not send the message where a scratch store may be outstanding.',
    },
    noRule(
      MESA,
      'Primitive and dual-source exports are not in order with other exports',
      'llc has them in one class with colour exports, and no second source says otherwise.',
    ),
    noRule(
      MESA,
      'In CU mode, vm_vsrc(0) is enough for an access before a barrier',
      'It asks for less than llc. The two rules for barriers are infos, and want the counter.',
    ),
    noRule(
      MESA,
      'Two LDS reads write one VGPR in order, and a count covers an LDS read beside scalar loads',
      'It asks for less than llc, which we follow.',
    ),

    writeback('178316', 'BUFFER_WBL2 counts on vmcnt', 'S_WAITCNT_soft 3952'),
    {
      ...ruled(
        '170660, no longer on the main branch',
        'An LDS access with alias metadata waits for a DMA load',
        'lds-dma-with-metadata',
      ),
      probes: [
        { ...fromFixture('waitcnt/lds-dma-with-metadata'), renamed: { 23: ['implicit $m0', '0, implicit $m0'] } },
      ],
    },
    noRule(
      '180467, 185810, 200775',
      'A WAIT_ASYNCMARK is followed by a wait for the marked copies',
      'See `waitcnt/async-mark`, about which llc 22 cannot be asked.',
    ),
    expert('In release 22', 'Expert scheduling mode: the result of a VALU instruction', 'one short'),
    expert('In release 22', 'Expert scheduling mode: the source of an access', 'the source of an access'),
    expert('201619', 'Expert scheduling mode: the source of a VALU instruction', 'the source of a VALU instruction'),
    expert('203292', 'Expert scheduling mode: a copy into LDS is not a VALU instruction', 'an asynchronous copy'),
    expert(
      '178711, 212481',
      "Expert scheduling mode: one access's wait does not cover another's source",
      'a wait for another access',
    ),
    noRule('196353', 'A scaled WMMA counts twice on va_vdst', 'The model counts it so.'),
    noRule('220694', 'BUFFER_INV counts on vmcnt', 'The model counts it so.'),
    noRule('179305', 'A DMA load does not count on lgkmcnt', 'The model counts it so.'),
    noRule('198823', 'Branches, barriers and messages drain xcnt', 'The model follows it in a file of LLVM 23.'),
    noRule('194477', 'Loads into the halves of a VGPR need no wait', 'The model follows it in a file of LLVM 23.'),
    noRule(
      '220357',
      'A `_soft` wait in a loop is kept for the iteration before',
      'We never drop one. The rules for barriers report what llc 22 and 23 leave of LDS accesses.',
    ),
    noRule(
      '218326',
      'On gfx1250, a wide WMMA leaves va_vdst in order with earlier instructions',
      'It was open when read. We ask for the stricter wait of llc 23.',
    ),
    noRule(
      '220288',
      "A fence of one wave's scope orders an LDS access and a later DMA load",
      'It was open when read, and finished code does not show such a fence.',
    ),
  ],
};
