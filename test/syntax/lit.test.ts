import assert from 'node:assert/strict';
import { expectationOf, optionValues, parseRunLines, runCommentOn } from '../../server/src/frontend/mir/lit.ts';
import { commandsOfPart, parseLlcCommands } from '../../server/src/frontend/mir/run-lines.ts';

const comments = (...lines: string[]) => lines.flatMap((text, line) => runCommentOn(`# ${text}`, line) ?? []);
const gpus = (...lines: string[]) => parseLlcCommands(comments(...lines)).map(({ mcpu }) => mcpu?.name);
const logged = (command: string) => parseLlcCommands([{ kind: 'run', keyword: 'LOG', line: 0, column: 0, command }]);

describe('RUN lines', () => {
  it("keep each pipeline, with FileCheck's arguments", () => {
    const [{ commands }, second] = parseRunLines(
      comments('RUN: not --crash llc %s 2>&1 \\', 'RUN:  | FileCheck --check-prefixes="A,B" %s', 'RUN: a && b'),
    );
    assert.deepEqual(
      commands.map(({ words, expectsFailure, isPiped }) => [words[0].text, expectsFailure, isPiped]),
      [
        ['llc', true, false],
        ['FileCheck', false, true],
      ],
    );
    assert.equal(optionValues(commands[1], 'check-prefixes')[0].text, 'A,B');
    assert.deepEqual([second.line, second.commands.length], [2, 2]);
  });

  it('tell a test that checks its output or expects a failure', () => {
    assert.equal(expectationOf(comments('RUN: llc %s | /opt/bin/FileCheck-22 %s')), 'FileCheck');
    assert.equal(expectationOf(comments('DEFINE: %{check} = FileCheck %s', 'RUN: llc %s | %{check}')), 'FileCheck');
    assert.equal(expectationOf(comments('RUN: env A=1 not llc %s')), 'failure');
    assert.equal(expectationOf(comments('XFAIL: *', 'RUN: llc %s')), 'failure');
    assert.equal(expectationOf(comments('RUN: llc %s -o FileCheck')), undefined);
  });

  it('may start llc under any name, but not a tool that reads no MIR', () => {
    for (const program of ['acme-llc', '%llc_amdgpu', 'python3 run.py', '"C:\\my llvm\\llc.exe"', 'timeout 5 llc'])
      assert.deepEqual(gpus(`RUN: ${program} -mcpu=gfx908 %s`), ['gfx908'], program);
    assert.deepEqual(gpus('RUN: llc -mcpu=gfx908 %s | llvm-mc -mcpu=gfx90a', 'RUN: opt -mtriple=amdgcn %t'), [
      'gfx908',
    ]);
  });

  it('follow DEFINE and REDEFINE, and stop at END.', () => {
    const lines = [
      'DEFINE: %{gpu} = gfx900',
      'DEFINE: %{run}=llc -mtriple=amdgcn \\',
      'DEFINE:   -mcpu=%{gpu} %s',
      'RUN: %{run}',
      'REDEFINE: %{gpu} = gfx1100',
      'RUN: %{run}',
      'END.',
      'RUN: llc -mcpu=gfx600',
    ];
    assert.deepEqual(gpus(...lines), ['gfx900', 'gfx1100']);
  });

  it('read the command under %if', () => {
    assert.deepEqual(gpus('RUN: %if asserts && !x %{ llc -mcpu=gfx900 %s %}'), ['gfx900']);
  });

  it('stay small when each definition doubles the last', () => {
    for (const gap of [' ', '']) {
      const doubling = Array.from({ length: 60 }, (_, n) => `DEFINE: %{d${n + 1}} = %{d${n}}${gap}%{d${n}}`);
      assert.deepEqual(gpus(...doubling, 'RUN: llc -mcpu=gfx900 %{d60}'), ['gfx900']);
    }
  });

  it('belong to the part of a split file that they read', () => {
    const all = parseLlcCommands(comments('RUN: llc -mcpu=gfx900 %t/a.mir', 'RUN: llc -mcpu=gfx908 < %t/ba.mir'));
    const of = (part: string) => commandsOfPart(all, part).map(({ mcpu }) => mcpu!.name);
    assert.deepEqual([of('a.mir'), of('ba.mir')], [['gfx900'], ['gfx908']]);
  });
});

describe("a log's command line", () => {
  it("names each of clang's GPUs", () => {
    const found = logged(
      'hipcc --offload-arch=gfx90a:xnack-,gfx942 --offload-arch=gfx1100 -mllvm -print-after-all a.hip',
    );
    assert.deepEqual(
      found.map(({ mcpu }) => mcpu!.name),
      ['gfx90a:xnack-', 'gfx942', 'gfx1100'],
    );
    assert.deepEqual(logged('ls -l'), []);
  });
});
