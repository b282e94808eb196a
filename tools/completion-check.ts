// Gives llc the defaults of completed opcodes: `npm run check:completion [-- SEED]`. Each must parse.
import { spawnSync } from 'node:child_process';
import { groupBy } from '../server/src/analysis/group-by.ts';
import { isWrittenInMir } from '../server/src/ide/completion/opcodes.ts';
import { plainText } from '../server/src/ide/completion/suggestion.ts';
import { Templates } from '../server/src/ide/completion/template.ts';
import { Random } from '../test/reliability/inputs.ts';
import { contextOf, mir } from '../test/support/analyse.ts';
import { isa } from '../test/support/isa.ts';

const GPUS = ['gfx803', 'gfx942', 'gfx1030', 'gfx1100', 'gfx1250'];
const FAMILY_FLAGS =
  `isGeneric isMFMA isSWMMAC isWMMA isVOPD isDPP isSDWA isVOP3P isVOP3 isVOP2 isVOP1 isVOPC isVINTRP isVINTERP
  isLDSDIR isSOP1 isSOP2 isSOPC isSOPK isSOPP isSMEM isDS isMUBUF isMTBUF isImage isFlatGlobal isFlatScratch isFLAT isEXP
  isSpill`.split(/\s+/);
const PER_FAMILY = 5;
const random = new Random(Number(process.argv[2] ?? 1));
let [total, parsed, verified] = [0, 0, 0];

for (const mcpu of GPUS) {
  const target = isa.target({ mcpu })!;
  const opcodes = isa
    .opcodeNames()
    .map((name) => isa.opcode(name)!)
    .filter((opcode) => isWrittenInMir(opcode, [target]));
  for (const family of groupBy(opcodes, (opcode) => FAMILY_FLAGS.find((flag) => opcode[flag])).values()) {
    for (let count = 0; count < PER_FAMILY; count++) {
      const lead = count % 2 ? '%0:vgpr_32 = IMPLICIT_DEF' : '';
      const file = (line: string) => mir(`bb.0:\n${lead}\n${line}\nbb.1:\nS_ENDPGM 0`, { mcpu });
      const { fn } = contextOf(file(''));
      const line = plainText(
        new Templates(fn, target, fn.blocks[1]!.line, fn.blocks[0]).of(random.pick(family), undefined),
      );
      const flags = ['-mtriple=amdgcn', `-mcpu=${mcpu}`, '-run-pass=none', '-x', 'mir', '-filetype=null'];
      const { status, stderr, error } = spawnSync(process.env.LLC ?? 'llc-22', flags, {
        input: file(line),
        encoding: 'utf8',
      });
      if (error) throw error;
      total++;
      if (status === 0) verified++;
      if (status === 0 || stderr.includes('Bad machine code')) parsed++;
      if (status !== 0)
        console.log(`${mcpu}: ${line}\n  ${/(?:error|Bad machine code):.*/.exec(stderr)?.[0] ?? stderr.slice(0, 200)}`);
    }
  }
}
console.log(`completion: llc parses ${parsed} of ${total}, and its verifier accepts ${verified}`);
process.exitCode = parsed === total ? 0 : 1;
