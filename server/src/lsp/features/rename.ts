import { LSPErrorCodes, ResponseError } from 'vscode-languageserver';
import { prepareRename, rename as renameAt, type Refusal } from '../../ide/rename.ts';
import { toWorkspaceEdit } from '../convert.ts';
import type { Feature } from '../feature.ts';
import { staleError } from '../stepwise.ts';
import { documentAt } from '../map-functions.ts';

export const rename: Feature = {
  register(session) {
    const { connection, client } = session;
    connection.onPrepareRename(async ({ textDocument, position }, token) => {
      const document = await documentAt(session, textDocument, position.line, token);
      return document ? unlessRefused(prepareRename(document.mir, position)) : null;
    });
    connection.onRenameRequest(async ({ textDocument, position, newName }, token) => {
      const document = await documentAt(session, textDocument, position.line, token);
      if (!document) return null;
      const { version } = document;
      const { edits, warning } = unlessRefused(renameAt(document.mir, position, newName));
      if (warning && !(await connection.window.showWarningMessage(warning, { title: 'Rename Anyway' }))) {
        throw new ResponseError(LSPErrorCodes.RequestFailed, `Not renamed. ${warning}`);
      }
      if (document.version !== version) throw staleError();
      return toWorkspaceEdit(edits, document, session);
    });
    return {
      renameProvider: client.capabilities.textDocument?.rename?.prepareSupport ? { prepareProvider: true } : true,
    };
  },
};

/** Editors show the error's message. */
function unlessRefused<Result extends object>(result: Result | Refusal): Result {
  if ('refusal' in result) throw new ResponseError(LSPErrorCodes.RequestFailed, result.refusal);
  return result;
}
