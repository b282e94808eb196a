// The findings and the cost beside the editor. Strings become text nodes, never markup.
import type { CostResult, FunctionCost, ReportedDiagnostic } from '@amdgpu-mir/shared';
import { describeLimit, describeRegisters, describeShares } from '../../server/src/workspace/cost-wording.ts';

/** Of findings, and of functions. */
const MAX_SHOWN = 200;
const MOST_STALLS = 3;

export interface Action {
  readonly name: string;
  readonly apply: () => void;
}

type GoTo = (line: number) => void;

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function button({ name, apply }: Action, className = ''): HTMLElement {
  return Object.assign(element('button', className, name), { onclick: apply });
}

function atLine(line: number, goTo: GoTo, text: string, className = ''): HTMLElement {
  return element('p', className, button({ name: `Line ${line}`, apply: () => goTo(line) }, 'place'), text);
}

function restOf({ length }: readonly unknown[], tag: string): HTMLElement[] {
  return length > MAX_SHOWN ? [element(tag, 'note', `${length - MAX_SHOWN} more are not listed.`)] : [];
}

/** Errors and warnings come first, so that hints cannot push them off the list. */
export function findingsOf(
  findings: readonly { diagnostic: ReportedDiagnostic; actions: readonly Action[] }[],
  goTo: GoTo,
): HTMLElement[] {
  const isMinor = ({ severity }: ReportedDiagnostic): number => Number(severity === 'info' || severity === 'hint');
  const shown = findings.toSorted((a, b) => isMinor(a.diagnostic) - isMinor(b.diagnostic)).slice(0, MAX_SHOWN);
  const items = shown.map(({ diagnostic: { line, severity, code, message, related }, actions }) =>
    element(
      'li',
      severity,
      atLine(line, goTo, `${severity} ${code}`, 'note'),
      element('p', '', message),
      ...related.map((place) => atLine(place.line, goTo, place.message, 'note')),
      ...actions.map((action) => button(action)),
    ),
  );
  return [...items, ...restOf(findings, 'li')];
}

export function costOf(cost: CostResult | string, goTo: GoTo): HTMLElement[] {
  if (typeof cost === 'string') return [element('section', 'note', `No cost: ${cost}.`)];
  const { vmem, lds, smem } = cost.latencies;
  const model = `Cycles are a model of one wave, not a measurement. Assumed latencies: VMEM ${vmem}, LDS ${lds}, SMEM ${smem}.`;
  return [
    ...cost.functions.slice(0, MAX_SHOWN).map((each) => costOfFunction(each, goTo)),
    ...restOf(cost.functions, 'p'),
    element('p', 'note', model),
  ];
}

function costOfFunction(cost: FunctionCost, goTo: GoTo): HTMLElement {
  const { name, gpu, pass, lds, estimate, occupancy, maxOccupancy, loops, blocks, notes } = cost;
  const facts = [
    describeRegisters(cost) + (estimate ? ' (estimated before allocation)' : ''),
    lds > 0 && `${lds} bytes of LDS`,
    occupancy !== null && `Occupancy ${occupancy} of ${maxOccupancy} ${describeLimit(cost, cost.agprs > 0)}`,
    loops.length === 0 &&
      blocks.length > 0 &&
      `${blocks.reduce((sum, { cycles }) => sum + cycles, 0)} cycles with each block run once`,
  ];
  return element(
    'section',
    '',
    element('h2', '', `${name} on ${gpu}${pass ? `, at ${pass}` : ''}`),
    ...facts.flatMap((fact) => (fact ? element('p', '', fact) : [])),
    ...loops.flatMap((loop) => [
      atLine(loop.line, goTo, `Loop ${loop.header}: ${loop.cycles} cycles a trip, ${describeShares(loop)}`),
      ...loop.stalls
        .toSorted((a, b) => b.cycles - a.cycles)
        .slice(0, MOST_STALLS)
        .map(({ line, cycles, message }) => atLine(line, goTo, `stalls for ${cycles}: ${message}`, 'note')),
    ]),
    ...notes.map((note) => element('p', 'note', note)),
  );
}
