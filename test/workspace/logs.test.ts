import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { mentionsOf, namesAt } from '../../server/src/ide/mentions.ts';
import { diagnose, open } from '../support/analyse.ts';
import { DPP, WRITE } from '../support/samples.ts';

const read = (name: string) => readFileSync(new URL(`../cases/logs/${name}`, import.meta.url), 'utf8');
const eachLine = (text: string, change: (line: string, index: number) => string) =>
  text.split('\n').map(change).join('\n');
/** With the text that each range covers. */
const findings = (text: string, settings = {}) =>
  diagnose(text, settings).map(({ range: { start, end }, severity, code }) => {
    const covered = text.split('\n')[start.line]!.slice(start.character, end.character);
    return `${start.line + 1} ${severity} ${code} ${covered}`;
  });
const problems = (text: string) =>
  diagnose(text)
    .filter(({ severity }) => severity === 'error' || severity === 'warning')
    .map(({ function: name, code, gpus }) => [name, code, ...gpus].join(' ').trim());
const TITLE = (name: string) =>
  `# *** IR Dump After Branch relaxation pass (branch-relaxation) ***:\n# Machine code for function ${name}: NoPHIs, TracksLiveness, NoVRegs\n\n`;
const dump = (name: string, body: string) => `${TITLE(name)}${body}\n\n# End machine code for function ${name}.\n\n`;
const BODY = `bb.0:\n  liveins: $vgpr0, $vgpr1, $vgpr2\n  ${WRITE}\n  ${DPP}\n  S_ENDPGM 0`;
const HAZARD = 'hazard/dpp-after-vgpr-write';
const command = (gpu: string) => `$ llc -mtriple=amdgcn -mcpu=${gpu} -print-after=branch-relaxation k.ll\n`;

describe('a log has the findings of the plain one', () => {
  const plain = read('plain.log');
  const forms = {
    'with timestamps': read('timestamps.log'),
    "with lit's prefix": read('lit-prefix.log'),
    "with ctest's prefix": eachLine(plain, (line) => `12: ${line}`.trimEnd()),
    "with Docker's prefix": eachLine(plain, (line, index) => `#7 ${index * 3}.25 ${line}`),
    'with a padded clock': eachLine(plain, (line, index) => `[${String(index * 2).padStart(5)}] # | ${line}`),
    'when indented': eachLine(plain, (line) => `    ${line}`),
    'with coloured lines': eachLine(plain, (line) => `\u001B[0;31m${line}\u001B[0m`),
    'with coloured words': plain.replaceAll(/LOAD|code/g, '\u001B[01;31m\u001B[K$&\u001B[m\u001B[K'),
  };
  for (const [name, text] of Object.entries(forms)) {
    it(name, () => {
      const wanted = findings(plain, { mcpu: 'gfx942' });
      assert.ok(wanted.some((each) => each.includes('warning waitcnt/result-read')));
      assert.deepEqual(findings(text, { mcpu: 'gfx942' }), wanted);
    });
  }
});

describe('each dump of a log', () => {
  const module = (triple: string, gpu: string, name: string) =>
    `; *** IR Dump After P on [module] ***\ntarget triple = "${triple}"\ndefine amdgpu_kernel void @${name}() #0 {\n  %1 = add i32 0, 0\n}\nattributes #0 = { "target-cpu"="${gpu}" }\n`;
  const alone = '*** IR Dump After P (p) ***\ndefine amdgpu_kernel void @k() #3 {\n  %1 = mul i32 2, 2\n}\n';
  const host = dump('stub', 'bb.0:\n  $xmm0 = V_SET0\n  RET64 $eax');

  it('takes its GPU from the nearest IR, and host code is left out', () => {
    const log = [
      module('amdgcn', 'gfx1030', 'k'),
      dump('k', BODY),
      module('amdgcn', 'gfx900', 'k'),
      alone,
      dump('k', BODY),
    ];
    assert.deepEqual(problems([...log, module('x86_64', 'x86-64', 'stub'), host].join('')), [`k ${HAZARD} gfx900`]);
    assert.deepEqual(
      diagnose(host).map(({ code }) => code),
      ['syntax/not-amdgpu-mir'],
    );
  });

  it('or from the nearest command line', () => {
    const cc1 = (triple: string, gpu: string) =>
      ` "/bin/clang" -cc1 -triple ${triple} -target-cpu ${gpu} k.hip\nclang -cc1 version 22\n`;
    const log = [
      command('gfx1030'),
      dump('a', BODY),
      cc1('amdgcn', 'gfx906'),
      dump('b', BODY),
      cc1('x86_64', 'x86-64'),
      host,
    ];
    assert.deepEqual(problems(log.join('')), [`b ${HAZARD} gfx906`]);
    const crash = `${dump('k', BODY)}Stack dump:\n0.\tProgram arguments: llc -mcpu=gfx900 k.ll\n`;
    assert.deepEqual(problems(crash), [`k ${HAZARD} gfx900`]);
  });

  it('has no GPU where its command names two, which is said once', () => {
    const log = `$ hipcc --offload-arch=gfx900 --offload-arch=gfx1030 k.hip\n${dump('k', BODY)}${alone}${dump('k', BODY)}`;
    assert.deepEqual(problems(log), ['verify/no-gpu']);
  });

  it('finds its IR values in the nearest IR, under a prefix too', () => {
    const store = 'bb.0:\n  S_ENDPGM 0 :: (load (s32) from %ir.1)';
    const lines = eachLine(module('amdgcn', 'gfx900', 'k') + alone + dump('k', store), (line) => `3: ${line}`).split(
      '\n',
    );
    const document = open(lines.join('\n'));
    const line = lines.findIndex((text) => text.includes('%ir.1'));
    const [named] = namesAt(document, { line, character: lines[line]!.indexOf('%ir.1') + 4 });
    const definitions = mentionsOf(document, named!).filter(({ isDefinition }) => isDefinition);
    assert.deepEqual(
      definitions.map((each) => lines[each.line]),
      ['3:   %1 = mul i32 2, 2'],
    );
  });

  it('is known for a kernel by its end, where the log has no IR', () => {
    const body = (end: string) =>
      `bb.0:\n  liveins: $vgpr0, $sgpr30_sgpr31\n  $sgpr0 = S_MOV_B32 0\n  $vgpr0 = V_MOV_B32_e32 $sgpr0, implicit $exec\n  ${end}`;
    const waits = (end: string) =>
      diagnose(command('gfx1200') + dump('k', body(end)), { only: ['sgpr-wait'] }).length > 0;
    assert.deepEqual([waits('S_ENDPGM 0'), waits('S_SETPC_B64_return $sgpr30_sgpr31')], [false, true]);
  });
});

describe('an excerpt of a log has no errors for what it lacks', () => {
  const block = `bb.4:\n; predecessors: %bb.3\n  successors: %bb.5(0x80000000); %bb.5(100.00%)\n  ${WRITE}\n  ${DPP}\n  $vgpr9 = V_MOV_B32_e32 $vgpr8, implicit $exec`;
  const excerpts = {
    'with no end': `${TITLE('k')}${block}\nSegmentation fault\n`,
    'with no title': `${block}\n# End machine code for function k.\n`,
    'with blocks left out': dump('k', block),
    'with a gap': dump('k', `bb.0:\n  ${WRITE}\n  ...\n  ${DPP}\n  [...]\n  ${WRITE}\n  ${DPP}`),
  };
  for (const [name, text] of Object.entries(excerpts)) {
    it(name, () =>
      assert.deepEqual(
        problems(command('gfx900') + text).map((each) => each.replace(/^k /, '')),
        [`${HAZARD} gfx900`],
      ),
    );
  }
});
