import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Place, ReportedDiagnostic } from '@amdgpu-mir/shared';
import type * as Sarif from 'sarif';
import manifest from '../../../../package.json' with { type: 'json' };
import { ALL_RULES } from '../../rules/index.ts';
import type { Severity } from '../../rules/rule.ts';
import type { Failure } from '../inputs.ts';
import type { CheckedFile, Reporter } from './reporter.ts';

const SCHEMA = 'https://json.schemastore.org/sarif-2.1.0.json';
const LEVELS: Record<Severity, Sarif.Result.level> = { error: 'error', warning: 'warning', info: 'note', hint: 'note' };

export function sarifReporter(): Reporter {
  const head = `{"$schema":"${SCHEMA}","version":"2.1.0","runs":[{"results":[`;
  const codes = new Set<string>();
  let count = 0;
  return {
    *file({ path, lines, diagnostics }) {
      for (const { code } of diagnostics) codes.add(code);
      const artifact = artifactOf(path);
      const fingerprints = fingerprintsOf(diagnostics, lines);
      for (const [index, each] of diagnostics.entries())
        yield `${count++ === 0 ? head : ','}\n${JSON.stringify(resultOf(each, artifact, fingerprints[index]!))}`;
    },
    end: (failures) => `${count === 0 ? head : ''}\n],${JSON.stringify(restOfRun(codes, failures)).slice(1)}]}\n`,
  };
}

function restOfRun(codes: Iterable<string>, failures: readonly Failure[]): Sarif.Run {
  const rules = Array.from(codes, (code) => ALL_RULES.find((rule) => rule.code === code)!);
  const descriptors = rules.map(({ code, severity, explanation, source, certainty }) => ({
    id: code,
    shortDescription: messageOf(explanation.split(/(?<=\.) (?=[A-Z`])/)[0]!),
    fullDescription: messageOf(explanation),
    help: messageOf(`${explanation} Run 'amdgpu-mir explain ${code}' for an example.`),
    defaultConfiguration: { level: LEVELS[severity] },
    properties: { source, certainty },
  }));
  const toolExecutionNotifications = failures.map(({ path, message }): Sarif.Notification => ({
    level: 'error',
    message: messageOf(message),
    locations: [{ physicalLocation: { artifactLocation: artifactOf(path) } }],
  }));
  return {
    tool: { driver: { name: manifest.name, version: manifest.version, rules: descriptors } },
    columnKind: 'utf16CodeUnits',
    invocations: [{ executionSuccessful: failures.length === 0, toolExecutionNotifications }],
  };
}

/** No line number or message goes in, so that a result keeps its identity when the code around it changes. */
function fingerprintsOf(diagnostics: readonly ReportedDiagnostic[], lines: CheckedFile['lines']): string[] {
  // Importing it would slow the start of every other format.
  const { hash } = process.getBuiltinModule('node:crypto');
  const counts = new Map<string, number>();
  return diagnostics.map(({ code, function: name, line }) => {
    const words = lines[line]!.trim().split(/\s+/);
    const digest = hash('sha256', JSON.stringify([code, name, words])).slice(0, 16);
    counts.set(digest, (counts.get(digest) ?? 0) + 1);
    return `${digest}:${counts.get(digest)}`;
  });
}

function resultOf(
  diagnostic: ReportedDiagnostic,
  artifactLocation: Sarif.ArtifactLocation,
  fingerprint: string,
): Sarif.Result {
  const at = ({ line, column, endLine, endColumn }: Place): Sarif.Location => ({
    physicalLocation: { artifactLocation, region: { startLine: line, startColumn: column, endLine, endColumn } },
  });
  const { function: name, severity, gpus } = diagnostic;
  return {
    ruleId: diagnostic.code,
    level: LEVELS[severity],
    message: messageOf(diagnostic.message),
    locations: [{ ...at(diagnostic), logicalLocations: name ? [{ name, kind: 'function' }] : undefined }],
    relatedLocations: diagnostic.related.map((note, id) => ({ id, ...at(note), message: messageOf(note.message) })),
    // The one key that GitHub reads.
    partialFingerprints: { primaryLocationLineHash: fingerprint },
    properties: { severity, gpus, pass: diagnostic.pass },
  };
}

/** SARIF reads `[text](target)` as a link and `{0}` as a placeholder, even in plain text. */
function messageOf(text: string): { text: string } {
  return { text: text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&') };
}

function artifactOf(path: string): Sarif.ArtifactLocation {
  return { uri: isAbsolute(path) ? pathToFileURL(path).href : path.split(sep).map(encodeURIComponent).join('/') };
}
