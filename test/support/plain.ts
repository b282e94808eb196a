/** Diagnostics as data, with their fixes worked out, so that an incremental check can be compared with a fresh one. */
export const plain = (diagnostics) =>
  diagnostics.map(({ code, severity, range, message, related, fixes }) => ({
    code,
    severity,
    range,
    message,
    related,
    fixes: fixes.map((fix) => [fix.title, fix.edits()]),
  }));
