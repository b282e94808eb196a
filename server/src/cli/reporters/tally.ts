import type { ReportedDiagnostic } from '@amdgpu-mir/shared';
import { SEVERITIES, type Severity } from '../../rules/rule.ts';
import { counted } from '../../support/wording.ts';

export class Tally {
  private readonly counts: Record<Severity, number> = { error: 0, warning: 0, info: 0, hint: 0 };

  add(diagnostics: readonly ReportedDiagnostic[]): this {
    for (const { severity } of diagnostics) this.counts[severity]++;
    return this;
  }

  /** "1 error, 2 warnings"; empty when nothing was counted. */
  toString(): string {
    const present = SEVERITIES.filter((severity) => this.counts[severity] > 0);
    return present.map((severity) => counted(this.counts[severity], severity)).join(', ');
  }
}
