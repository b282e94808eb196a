// Its rule is in rules/hazard/inline-asm.ts.
export {};
