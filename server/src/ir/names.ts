/** LLVM writes a byte as a backslash and two hexadecimal digits. */
export function unescape(text: string): string {
  return text.replace(/\\(\\|[\da-fA-F]{2})/g, (_, code: string) =>
    code === '\\' ? code : String.fromCharCode(parseInt(code, 16)),
  );
}

export interface NameSet {
  has(name: string): boolean;
  keys(): Iterable<string>;
}
