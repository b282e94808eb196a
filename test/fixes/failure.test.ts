// No known input makes a fix throw, so these tests break the fix builder.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { mock } from 'node:test';
import { CancellationToken, CodeActionTriggerKind } from 'vscode-languageserver';
import { createLibrary } from '../../server/src/api.ts';
import { run } from '../../server/src/cli/commands/fix.ts';
import { FixBuilder } from '../../server/src/fixes/fix.ts';
import { fixMenu } from '../../server/src/ide/fix-menu.ts';
import { codeActions } from '../../server/src/lsp/features/code-actions.ts';
import { InstrVerifier } from '../../server/src/rules/operation/verifier.ts';
import { mir, open } from '../support/analyse.ts';
import { folderWith } from '../support/cli.ts';
import { DPP, DPP_CODE, WRITE } from '../support/samples.ts';

const library = createLibrary((name) => readFileSync(`server/tables/${name}`, 'latin1'));
/** The implicit operand is added in one round, and the S_NOPs in the next. */
const TEXT = mir(`$vgpr2 = V_MOV_B32_e32 0\n${WRITE}\n${DPP}\n${WRITE}\n${DPP}\nS_ENDPGM 0`);
const MESSAGE = `Internal error in the fix of ${DPP_CODE} (broken), so nothing was changed. This is a bug in amdgpu-mir; please report it`;

function broken(): never {
  throw new TypeError('broken');
}

describe('a fix that throws', () => {
  beforeEach(() => void mock.method(FixBuilder.prototype, 'insertBefore', broken));
  afterEach(() => mock.restoreAll());

  it("leaves the library's document as it was, without the fixes of earlier rounds", () => {
    const document = library.open(TEXT);
    assert.throws(() => document.fix(), { code: 'ERR_FIX_FAILED', message: MESSAGE });
    assert.equal(document.text, TEXT);
    const hazard = document.check().diagnostics.find(({ code }) => code === DPP_CODE);
    assert.throws(() => document.editsOfFix(hazard), { code: 'ERR_FIX_FAILED', message: MESSAGE });
  });

  it('leaves the file as it was, and the command line goes on to the next', async () => {
    const { path } = folderWith({ 'a.mir': TEXT, 'b.mir': mir('$vgpr2 = V_MOV_B32_e32 0\nS_ENDPGM 0') });
    const stderr = mock.method(process.stderr, 'write', () => true);
    assert.equal(await run(['--tables=server/tables/llvm-22.txt', path('a.mir'), path('b.mir')]), 2);
    assert.equal(stderr.mock.calls[0].arguments[0], `amdgpu-mir: ${path('a.mir')}: ${MESSAGE}\n`);
    assert.equal(readFileSync(path('a.mir'), 'utf8'), TEXT);
    assert.match(readFileSync(path('b.mir'), 'utf8'), /implicit \$exec/);
  });

  it("is a message and no edit in an editor, and the menu's other actions keep theirs", async () => {
    const document = open(TEXT);
    const actions = fixMenu(document.diagnostics(), document.source).map(({ title, fix }) => ({ ...fix, title }));
    const [shown, handlers] = [[], []];
    const ignore = () => {};
    codeActions.register({
      client: { capabilities: { textDocument: { codeAction: { codeActionLiteralSupport: {} } } } },
      features: [{ codeActions: () => actions }],
      documents: { onDidEdit: ignore, onDidClose: ignore, get: () => ({ uri: 'file:///a.mir', mir: document }) },
      connection: {
        onCodeAction: (handler) => handlers.push(handler),
        onCodeActionResolve: ignore,
        sendNotification: (_, { message }) => shown.push(message),
      },
    });
    const range = { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } };
    const ask = (triggerKind) => handlers[0]({ range, context: { triggerKind } }, CancellationToken.None);

    const offered = await ask(CodeActionTriggerKind.Automatic);
    const outcomes = offered.map(({ edit, disabled }) => (edit ? 'edit' : disabled.reason));
    assert.deepEqual([outcomes, shown], [['edit', MESSAGE], []]);
    await ask(CodeActionTriggerKind.Invoked);
    assert.deepEqual(shown, [MESSAGE]);
  });

  it('is listed only when asked for, and a list that fails says so', () => {
    const listing = mock.method(InstrVerifier.prototype, 'fix', broken);
    const [missing, ...hazards] = open(TEXT).diagnostics();
    assert.deepEqual([listing.mock.callCount(), hazards.length], [0, 2]);
    const [{ title, isSafe, edits }] = missing.fixes;
    assert.match(title, /^Internal error in the fix of syntax\/missing-implicit-operand \(broken\)/);
    assert.equal(isSafe, undefined);
    assert.throws(edits, { code: 'ERR_FIX_FAILED' });
  });
});
