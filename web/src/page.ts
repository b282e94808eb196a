import type { Edit, Options, Place } from '@amdgpu-mir/shared';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { linter, lintGutter, lintKeymap, type Diagnostic } from '@codemirror/lint';
import { StateEffect, type Text } from '@codemirror/state';
import { EditorView, keymap, lineNumbers, placeholder, type ViewUpdate } from '@codemirror/view';
import { counted } from '../../server/src/support/wording.ts';
import { ask } from './analyzer.ts';
import { highlighting } from './highlight.ts';
import { button, costOf, findingsOf } from './panel.ts';

/** From the build, by their titles. */
declare const EXAMPLES: Record<string, string>;

const byId = (id: string): HTMLElement => document.getElementById(id)!;
const [mcpu, final] = [byId('mcpu') as HTMLInputElement, byId('final') as HTMLInputElement];
const optionsChanged = StateEffect.define<null>();

/** What an answer is about. An answer for an earlier one is dropped, so no fix lands in other text. */
interface Version {
  readonly doc: Text;
  readonly options: Options;
}

const isNewVersion = ({ docChanged, transactions }: ViewUpdate): boolean =>
  docChanged || transactions.some(({ effects }) => effects.some((effect) => effect.is(optionsChanged)));

const view = new EditorView({
  parent: byId('editor'),
  extensions: [
    lineNumbers(),
    lintGutter(),
    history(),
    highlighting,
    placeholder('Paste AMDGPU MIR, assembly or a log of llc'),
    keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
    linter(analyse, { delay: 150, needsRefresh: isNewVersion }),
    EditorView.contentAttributes.of({ 'aria-label': 'MIR or assembly' }),
    // Columns are counted without a byte order mark.
    EditorView.clipboardInputFilter.of((text) => text.replace(/^\uFEFF/, '')),
    EditorView.updateListener.of((update) => {
      if (!isNewVersion(update)) return;
      current = readVersion();
      say('Checking…');
    }),
  ],
});
let current = readVersion();

function readVersion(): Version {
  return { doc: view.state.doc, options: { mcpu: mcpu.value.trim(), stage: final.checked ? 'final' : 'auto' } };
}

function say(status: string): void {
  byId('status').textContent = status;
}

function show(status: string, findings: HTMLElement[] = [], cost: HTMLElement[] = []): void {
  say(status);
  byId('findings').replaceChildren(...findings);
  byId('cost').replaceChildren(...cost);
}

function offsetsOf({ doc }: Version, { line, column, endLine, endColumn }: Place): { from: number; to: number } {
  const offsetOf = (row: number, unit: number): number =>
    row > doc.lines ? doc.length : Math.min(doc.line(row).from + unit - 1, doc.line(row).to);
  return { from: offsetOf(line, column), to: offsetOf(endLine, endColumn) };
}

function goTo(line: number): void {
  const { doc } = view.state;
  const { from, to } = doc.line(Math.min(line, doc.lines));
  view.dispatch({ selection: { anchor: to, head: from }, effects: EditorView.scrollIntoView(from, { y: 'center' }) });
  view.focus();
}

function replaceText(insert: string): void {
  view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
}

function whenCurrent<Answer>(version: Version, answer: Promise<Answer>, use: (answer: Answer) => void): Promise<void> {
  return answer.then(
    (value) => (version === current ? use(value) : undefined),
    (error: Error) => (version === current ? show(`Not checked: ${error.message}.`) : undefined),
  );
}

async function analyse(): Promise<Diagnostic[]> {
  const version = current;
  const { options } = version;
  const text = version.doc.toString();
  const apply = (edits: Edit[]): void =>
    view.dispatch({ changes: edits.map((edit) => ({ ...offsetsOf(version, edit), insert: edit.text })) });
  let marks: Diagnostic[] = [];
  if (text === '') show('Paste your code, or open an example.');
  else
    await whenCurrent(version, ask(text, options, 'analyse'), ({ llvm, diagnostics, cost }) => {
      const findings = diagnostics.map((diagnostic, index) => ({
        diagnostic,
        actions: diagnostic.fixes.map(({ title }, fix) => ({
          name: title,
          apply: () => void whenCurrent(version, ask(text, options, 'editsOfFix', index, fix), apply),
        })),
      }));
      const count = findings.length === 0 ? 'No problems' : counted(findings.length, 'finding');
      show(`${count}, read as LLVM ${llvm}`, findingsOf(findings, goTo), costOf(cost, goTo));
      marks = findings.map(({ diagnostic, actions }) => {
        const { severity, message, code } = diagnostic;
        return { ...offsetsOf(version, diagnostic), severity, message, source: code, actions };
      });
    });
  return marks;
}

for (const input of [mcpu, final]) input.oninput = () => view.dispatch({ effects: optionsChanged.of(null) });
byId('fix').onclick = () =>
  void whenCurrent(current, ask(current.doc.toString(), current.options, 'fix'), ({ text, applied, leftAlone }) => {
    if (applied > 0) replaceText(text);
    else say(leftAlone ? `Left alone: ${leftAlone}.` : 'There is no safe fix to apply.');
  });
byId('examples').append(
  ...Object.entries(EXAMPLES).map(([name, text]) => button({ name, apply: () => replaceText(text) })),
);
view.focus();
