// What the pages share. Text from the file is only ever set as `textContent`.
declare function acquireVsCodeApi(): { postMessage(line: number | null): void };

type Attributes = Readonly<Record<string, string | number>>;

export const host = acquireVsCodeApi();

export const find = (selector: string): HTMLElement => document.querySelector(selector)!;

export function classes(...names: readonly (string | false | undefined)[]): string {
  return names.filter(Boolean).join(' ');
}

export function element(name: string, attributes: Attributes, text = ''): SVGElement {
  const made = document.createElementNS('http://www.w3.org/2000/svg', name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  made.textContent = text;
  return made;
}
