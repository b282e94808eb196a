// Tells a file that is not for this tool, which then draws one note instead of an error a line.
import type { MachineFunction } from '../ir/machine-function.ts';
import type { FileFacts } from '../ir/targets.ts';
import type { LineList } from '../syntax/line-list.ts';
import { isAmdgcn } from '../syntax/triple.ts';

const FUNCTION_KEY = /^(?:---)?[\s{]*(?:name|body)\s*:/;

/** Why the file is left alone, if it is. `first` builds its first function, and is asked only as a last resort. */
export function whyForeign(
  { commands, module, settings }: FileFacts,
  lines: LineList,
  first: () => MachineFunction,
): string | undefined {
  const named = commands.flatMap(({ triple }) => triple ?? []);
  const triples = named.length > 0 ? named : module?.triple ? [module.triple] : [];
  if (triples.length > 0 && !triples.some(isAmdgcn)) return `This is MIR for ${triples[0]}, not for amdgcn`;
  if (!module && commands.length === 0 && first().name === '' && !lines.all.some((line) => FUNCTION_KEY.test(line)))
    return "This is not LLVM's Machine IR, which has a 'name:' and a 'body:' for each function";
  if (triples.length > 0 || settings.mcpu || commands.some(({ mcpu }) => mcpu)) return undefined;
  return isForAnotherTarget(first()) ? "This MIR has another target's opcodes and registers" : undefined;
}

/** One unknown name is a typo. Several, and not one of ours, are not. */
function isForAnotherTarget({ errors, instructions }: MachineFunction): boolean {
  const unknown = errors.filter(({ item }) => item.code === 'unknown-opcode' || item.code === 'unknown-register');
  return (
    unknown.length >= 2 && !instructions.some(({ operation }) => /\b[SV]_[A-Z]|[sv]gpr|\$exec/i.test(operation.text))
  );
}
