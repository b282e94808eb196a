import assert from 'node:assert/strict';
import { readExamples } from '../fixtures/format.mjs';
import { diagnose, fixed, mir, open } from '../support/analyse.ts';
import { DPP, WRITE } from '../support/samples.ts';

describe('a silencing comment above an instruction', () => {
  it('reaches over a plain comment', () => {
    assert.deepEqual(diagnose(mir(`${WRITE}\n; amdgpu-mir: ignore hazard\n; it is meant\n${DPP}`)), []);
  });

  it('stays below what a fix inserts, so what it silences is never inserted', () => {
    const read = '$vgpr0 = DS_READ_B32_gfx9 $vgpr2, 0, 0, implicit $exec';
    const file = (wait: string) =>
      mir(`${read}\n${WRITE}\n${wait}; why\n; amdgpu-mir: ignore hazard\n; more\n${DPP}\nS_ENDPGM 0`);
    assert.equal(fixed(file('')), file('S_WAITCNT 49279\n'));
    assert.equal(fixed(file('').replaceAll('\n', '\r\n')), file('S_WAITCNT 49279\n').replaceAll('\n', '\r\n'));
  });

  it('goes with an instruction that a fix deletes', () => {
    const only = { only: ['spare'] };
    const end = `${WRITE}\nS_ENDPGM 0`;
    assert.equal(fixed(mir(`; why\n; amdgpu-mir: ignore hazard\nS_NOP 0\n${end}`), only), mir(`; why\n${end}`));
    assert.equal(fixed(mir(`S_NOP 0 ; amdgpu-mir: ignore hazard\n${end}`), only), mir(end));
  });

  it("is parted from it by no fix of any rule's example", () => {
    const opcodeOf = (line: string) => /\b[A-Z][A-Z\d]*_\w+|\b[A-Z]{3,}\b/.exec(line)?.[0];
    const COMMENT = /^ *; amdgpu-mir: ignore order for (\w+)$/;
    const parted: string[] = [];
    for (const [code, { text }] of Object.entries(readExamples())) {
      if (code.startsWith('syntax/')) continue;
      const commented = (line: string) =>
        line.startsWith('    ') && opcodeOf(line)
          ? `    ; amdgpu-mir: ignore order for ${opcodeOf(line)}\n${line}`
          : line;
      const [head, body] = text.split(/(?<=^body: \|\n)/m);
      // An example in assembly has no body.
      if (body === undefined) continue;
      const document = open(head + body.split('\n').map(commented).join('\n'));
      for (const fix of document.diagnostics().flatMap(({ fixes }) => fixes)) {
        const edits = fix.edits();
        const { lines } = document.source.applyEdits(edits);
        const isRewritten = (name: string) =>
          edits.some(
            ({ range: { start, end } }) =>
              start.line === end.line &&
              start.character < end.character &&
              opcodeOf(document.source.lines[start.line]!) === name,
          );
        const isParted = (line: string, index: number) => {
          const name = COMMENT.exec(line)?.[1];
          return name !== undefined && opcodeOf(lines[index + 1]!.split(';')[0]!) !== name && !isRewritten(name);
        };
        if (lines.some(isParted)) parted.push(`${code}: ${fix.title}`);
      }
    }
    assert.deepEqual(parted, []);
  });
});

describe('a misspelt silencing comment', () => {
  const notes = (comment: string) =>
    diagnose(mir(`S_ENDPGM 0 ; amdgpu-mir: ${comment}`)).map(({ severity, message }) => `${severity}: ${message}`);

  it('gets a note for each name that is unknown', () => {
    assert.deepEqual(notes('ignore hazard, dpp-after-vgpr-write, hazard/dpp-after-vgpr-write as the test wants'), []);
    assert.deepEqual(notes('ignore spare, hazzard'), [
      "info: 'hazzard' is not a code or group, so it silences nothing. Did you mean hazard?",
    ]);
  });

  it('gets one for its keyword, or for naming nothing, and silences nothing', () => {
    assert.match(notes('ignore-fle spare').join(), /Did you mean ignore-file/);
    assert.match(notes('ignore').join(), /names no code or group/);
    for (const comment of ['ignore', 'ignroe hazard'])
      assert.equal(diagnose(mir(`${WRITE}\n; amdgpu-mir: ${comment}\n${DPP}`)).length, 2);
  });

  it('gets it outside a function, and after an edit within one', () => {
    assert.equal(diagnose(`# amdgpu-mir: ignore-file hazzard\n${mir('S_ENDPGM 0')}`).length, 1);
    const document = open(mir('S_ENDPGM 0 ; amdgpu-mir: ignore hazard'));
    assert.deepEqual(document.diagnostics(), []);
    const start = { line: 5, character: document.source.lines[5]!.length };
    document.source = document.source.applyEdits([{ range: { start, end: start }, newText: 's' }]);
    assert.equal(document.diagnostics().length, 1);
  });
});
