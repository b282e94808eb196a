// What the tests of the reading and navigation features share.
import { TextDocument } from 'vscode-languageserver-textdocument';
import { Client, FULL_CAPABILITIES, type OpenFile } from '../support/lsp.ts';

export const EDITOR = {
  textDocument: {
    ...FULL_CAPABILITIES.textDocument,
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    rename: { prepareSupport: true },
    semanticTokens: { requests: { range: true, full: true }, tokenTypes: [], tokenModifiers: [], formats: [] },
  },
  workspace: {
    ...FULL_CAPABILITIES.workspace,
    inlayHint: { refreshSupport: true },
    codeLens: { refreshSupport: true },
  },
  window: { showDocument: { support: true } },
};

/** One server for a whole `describe`. */
export function useServer(capabilities: object = EDITOR) {
  const server = {
    client: undefined as unknown as Client,
    /** Opens a text in which `‸` marks the cursor, and asks at it. */
    async ask(method: string, marked: string, params = {}) {
      const file = server.client.open(marked.replace('‸', ''));
      const position = TextDocument.create('', '', 0, marked).positionAt(marked.indexOf('‸'));
      return { file, result: await file.request(`textDocument/${method}`, { position, ...params }) };
    },
  };
  before(async () => void (server.client = await Client.start({ capabilities })));
  afterEach(() => void (server.client.settings = null));
  after(() => server.client.stop());
  return server;
}

export const textAt = (file: OpenFile, range) => TextDocument.create('', '', 0, file.text).getText(range);

/** "7 $vgpr0": the line as an editor counts it, and the text. */
export const placeOf = (file: OpenFile, range) => `${range.start.line + 1} ${textAt(file, range)}`;

/** A function with IR, header rows and every kind of name. */
export const NAMED = `# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=none %s -o - | FileCheck %s
--- |
  @table = addrspace(1) global i32 0
  define void @callee() {
    ret void
  }
  define void @caller(ptr addrspace(1) %out) {
  entry:
    %buffer = alloca i32, addrspace(5)
    call void @callee() ; not @callee
    br label %loop
  loop:
    store i32 0, ptr addrspace(1) %out
    br label %loop
  }
...
---
# CHECK-LABEL: name: callee{{$}}
name: callee
body: |
  bb.0:
    %0:vgpr_32 = IMPLICIT_DEF
    SI_RETURN
...
---
name: caller
registers:
  - { id: 0, class: vreg_64 }
  - { id: 1, class: vgpr_32 } # the value
liveins:
  - { reg: '$vgpr0_vgpr1', virtual-reg: '%0' }
frameInfo:
  savePoint:
    - point: '%bb.1'
stack:
  - { id: 0, name: buffer, size: 4, alignment: 4 }
body: |
  bb.0.entry:
    successors: %bb.1
    %0 = COPY $vgpr0_vgpr1
    %1 = V_MOV_B32_e32 %stack.0.buffer, implicit $exec
    %10:sreg_64 = SI_PC_ADD_REL_OFFSET target-flags(amdgpu-rel32-lo) @callee, target-flags(amdgpu-rel32-hi) @table, implicit-def $scc

  bb.1.loop:
    ; CHECK: @callee, but not %1 or %bb.1
    GLOBAL_STORE_DWORD %0, %1, 0, 0, implicit $exec :: (store (s32) into %ir.out, addrspace 1)
    INLINEASM &"; %1 %bb.1 @callee", 1
    S_BRANCH %bb.1.loop
...
`;

/** Puts the cursor into a text: `at(NAMED, 'COPY ‸$vgpr0')`. */
export function at(text: string, marked: string) {
  const needle = marked.replace('‸', '');
  if (!text.includes(needle)) throw new Error(`the text has no '${needle}'`);
  return text.replace(needle, () => marked);
}
