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

const ASSEMBLY_HEADER =
  /^[ \t]*\.(?:amdgcn_target|amdhsa_|amdgpu_(?:hsa_kernel|(?:pal_)?metadata)|hsa_code_object|amd_kernel_code_t)|^\S+:\s+file format elf\d+-amdgpu/;
/** MIR has the same names in upper case, so those need a register of assembly. */
const ASSEMBLY_CODE =
  /^[ \t]*(?:[\w.$]+:[ \t]*)?(?:s_(?:endpgm|waitcnt|nop)\b|(?:[svSV]|ds|DS|buffer|BUFFER|global|GLOBAL|flat|FLAT)_\w+[ \t]+(?:[svaSVA](?:\d+\b|\[)|vcc|exec))/;

/** Whether a line is a directive or an instruction that only AMDGPU assembly has. */
export function isAmdgpuAssemblyLine(line: string): boolean {
  return ASSEMBLY_HEADER.test(line) || ASSEMBLY_CODE.test(line);
}

/** Whether a text that begins like this is AMDGPU assembly or a listing. Prose may quote code, so it `needsHeader`. */
export function startsLikeAmdgpuAssembly(head: string, needsHeader = false): boolean {
  const lines = head.replace(/^\uFEFF/, '').split(/[\r\n]+/);
  return lines.some((line) => (needsHeader ? ASSEMBLY_HEADER.test(line) : isAmdgpuAssemblyLine(line)));
}
