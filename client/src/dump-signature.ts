/** The IR document of a MIR file, or a function's document where there is no IR. */
const MIR_START = /^---(?: \|[ \t]*\r?\n|[ \t]*\r?\nname: )/;
/** The banners of llc. Those of opt, whose logs hold no machine code, begin with a semicolon. */
const DUMP_BANNER = /^(?:(?:# )?\*\*\* IR Dump (?:After|Before) |# Machine code for function )/;
const AMDGPU_EVIDENCE =
  /target triple = "amdg(?:cn|pu)|\bamdgpu_(?:kernel|[cpvgh]s) |@llvm\.amdgcn\.|\$[sv]gpr\d|:vgpr_32\b|implicit \$exec\b/;

/** A log may begin with the command that made it, or a few warnings. */
const LINES_BEFORE_BANNER = 10;

/** Whether a text that begins like this is clearly AMDGPU MIR, or a log of llc's passes over it. */
export function startsLikeAmdgpuMir(head: string): boolean {
  const isMir = MIR_START.test(head.replace(/^(?:#.*\r?\n|\r?\n)+/, ''));
  const isLog = head.split('\n', LINES_BEFORE_BANNER + 1).some((line) => DUMP_BANNER.test(line));
  return (isMir || isLog) && AMDGPU_EVIDENCE.test(head);
}
