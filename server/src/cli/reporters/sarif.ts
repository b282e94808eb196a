import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as Sarif from 'sarif';
import manifest from '../../../../package.json' with { type: 'json' };
import type { Rule, Severity } from '../../rules/rule.ts';
import type { Range } from '../../syntax/source.ts';
import type { Diagnostic } from '../../workspace/diagnostic.ts';
import type { Failure } from '../inputs.ts';
import { placeOf, type Reporter } from './reporter.ts';

const SCHEMA = 'https://json.schemastore.org/sarif-2.1.0.json';
const LEVELS: Record<Severity, Sarif.Result.level> = { error: 'error', warning: 'warning', info: 'note', hint: 'note' };

export function sarifReporter(): Reporter {
  const head = `{"$schema":"${SCHEMA}","version":"2.1.0","runs":[{"results":[`;
  const rules = new Set<Rule>();
  let count = 0;
  return {
    file({ path, diagnostics }) {
      for (const { rule } of diagnostics) rules.add(rule);
      const artifact = artifactOf(path);
      const results = diagnostics.map((diagnostic) => JSON.stringify(resultOf(diagnostic, artifact)));
      return results.map((result) => `${count++ === 0 ? head : ','}\n${result}`).join('');
    },
    end: (failures) => `${count === 0 ? head : ''}\n],${JSON.stringify(restOfRun(rules, failures)).slice(1)}]}\n`,
  };
}

function restOfRun(rules: Iterable<Rule>, failures: readonly Failure[]): Sarif.Run {
  const descriptors = Array.from(rules, ({ code, severity, explanation, source, certainty }) => ({
    id: code,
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

function resultOf(diagnostic: Diagnostic, artifactLocation: Sarif.ArtifactLocation): Sarif.Result {
  const at = (range: Range): Sarif.Location => {
    const { line, column, ...end } = placeOf(range);
    return { physicalLocation: { artifactLocation, region: { startLine: line, startColumn: column, ...end } } };
  };
  const { function: name, severity, gpus } = diagnostic;
  return {
    ruleId: diagnostic.code,
    level: LEVELS[severity],
    message: messageOf(diagnostic.message),
    locations: [{ ...at(diagnostic.range), logicalLocations: name ? [{ name, kind: 'function' }] : undefined }],
    relatedLocations: diagnostic.related.map(({ range, message }, id) => ({
      id,
      ...at(range),
      message: messageOf(message),
    })),
    properties: { severity, gpus },
  };
}

/** SARIF reads `[text](target)` as a link and `{0}` as a placeholder, even in plain text. */
function messageOf(text: string): { text: string } {
  return { text: text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&') };
}

function artifactOf(path: string): Sarif.ArtifactLocation {
  return { uri: isAbsolute(path) ? pathToFileURL(path).href : path.split(sep).map(encodeURIComponent).join('/') };
}
