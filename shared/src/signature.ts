// Tells AMDGPU MIR by its text, where a file's name or triple does not.

/** The IR document of a MIR file, or a function's document where there is no IR. */
const MIR_START = /^\uFEFF?---(?: \|[ \t]*\r?\n|[ \t]*\r?\nname: )/;
/** With whatever a test runner put before it, but not in a CHECK line. */
const DUMP_BANNER = /^(?!.*CHECK).*(?:\*\*\* IR Dump (?:After|Before) |# Machine code for function )/m;
const AMDGPU_IR = /target triple = "amdg(?:cn|pu)|\bamdgpu_(?:kernel|[cpvgh]s) |@llvm\.amdgcn\./;
/** x86 has opcodes that begin with `V_SET`. */
const AMDGPU_CODE =
  /\$(?:[sva]gpr\d|exec|vcc)|:(?:[sva]gpr|[sva]reg_\d|av_\d)|\b(?:S|SI|V(?!_SET)|DS|BUFFER|GLOBAL|FLAT|G_AMDGPU)_[A-Z]/;

/** How much of a text `startsLikeAmdgpuMir` needs. */
export const SIGNATURE_LENGTH = 64 * 1024;

/** Whether the text names a register, a register class or an opcode that only this target has. */
export function hasAmdgpuCode(text: string): boolean {
  return AMDGPU_CODE.test(text);
}

/** Whether a text that begins like this is clearly AMDGPU MIR, or a log of the passes over it. */
export function startsLikeAmdgpuMir(head: string): boolean {
  const isMir = MIR_START.test(head.replace(/^\uFEFF?(?:#.*\r?\n|\r?\n)+/, ''));
  return (isMir || DUMP_BANNER.test(head)) && (AMDGPU_IR.test(head) || hasAmdgpuCode(head));
}
