// Gives llc's verifier the defaults of every opcode that completion offers, or of every Nth.
// usage: npm run check:completion -- [--every N] [GPU...]
import { parseArgs } from 'node:util';
import { isWrittenInMir } from '../../server/src/ide/completion/opcodes.ts';
import { plainText } from '../../server/src/ide/completion/suggestion.ts';
import { Templates } from '../../server/src/ide/completion/template.ts';
import { Target } from '../../server/src/target/target.ts';
import { contextOf, mir } from '../../test/support/analyse.ts';
import { isa } from '../../test/support/isa.ts';
import { llcOnMir } from '../llvm.mjs';

const GPUS = ['gfx600', 'gfx803', 'gfx908', 'gfx942', 'gfx1030', 'gfx1100', 'gfx1250'];
/** The line above, and the header. With no virtual register in the function, the defaults are physical. */
const SETTINGS = [
  ['', ''],
  ['liveins: $vcc, $scc', 'tracksRegLiveness: true'],
  ['%0:vgpr_32 = IMPLICIT_DEF', ''],
] as const;
const PER_RUN = 1000;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { every: { type: 'string', default: '1' } },
});
const bare = new Set<string>();
let [total, refused] = [0, 0];

for (const mcpu of positionals.length > 0 ? positionals : GPUS) {
  const target = Target.get(isa, { mcpu })!;
  const opcodes = isa
    .opcodeNames()
    .map((name) => isa.opcode(name)!)
    .filter((opcode) => isWrittenInMir(opcode, [target]))
    .filter((_, index) => index % Number(values.every) === 0);
  for (const [lead, header] of SETTINGS) {
    const file = (body: string): string => mir(body, { mcpu, header });
    // The opcodes and llc are those of LLVM 22.
    const context = contextOf(file(`bb.0:\n${lead}\n\nbb.1:\nS_ENDPGM 0`), { llvm: '22' });
    const { blocks } = context.fn;
    const templates = new Templates(context, blocks[1]!.line, blocks[0]);
    const cases = opcodes.flatMap((opcode) => {
      const expansion = templates.of(opcode, undefined);
      const { template, linesAbove = [] } = expansion ?? {};
      if (expansion && !template) bare.add(opcode.name);
      return template ? [[lead, ...linesAbove, plainText(template)]] : [];
    });
    total += cases.length;
    for (let first = 0; first < cases.length; first += PER_RUN) verify(cases.slice(first, first + PER_RUN), mcpu, file);
  }
}
console.log(
  `completion: llc's verifier accepts ${total - refused} of ${total}; ${bare.size} opcodes complete only the name`,
);
process.exitCode = refused === 0 ? 0 : 1;

/** Each case gets its own two blocks and its own registers in one function, of which llc reports every error. */
function verify(cases: readonly (readonly string[])[], mcpu: string, file: (body: string) => string): void {
  const blocks = cases.map((lines, index) =>
    `bb.0:\n${lines.join('\n')}\nbb.1:\nS_ENDPGM 0`
      .replaceAll(/%(\d+)/g, `%r${index}_$1`)
      .replaceAll(/bb\.(\d)/g, (_, number: string) => `bb.${2 * index + Number(number)}`),
  );
  const flags = ['-mtriple=amdgcn', `-mcpu=${mcpu}`, '-run-pass=none', '-filetype=null'];
  const { status, stderr } = llcOnMir(flags, file(blocks.join('\n')));
  if (status === 0) return;
  const reports = stderr.matchAll(/\*\*\* Bad machine code: (.*) \*\*\*\n.*\n- basic block: %bb\.(\d+)/g);
  const errors = new Map(Array.from(reports, ([, message, block]) => [Number(block) >> 1, message!]));
  if (errors.size === 0 && cases.length === 1) errors.set(0, /error:.*/i.exec(stderr)?.[0] ?? stderr.slice(0, 200));
  for (const [index, message] of errors) console.log(`${mcpu}: ${cases[index]!.at(-1)}\n  ${message}`);
  refused += errors.size;
  // A crash or a parse error hides what follows it.
  const rest = cases.filter((_, index) => !errors.has(index));
  const parts = errors.size > 0 ? [rest] : [rest.slice(0, rest.length >> 1), rest.slice(rest.length >> 1)];
  for (const part of parts) if (part.length > 0) verify(part, mcpu, file);
}
