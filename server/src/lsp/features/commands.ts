// A connection has one handler for `workspace/executeCommand`, so this one serves all features.
import { ErrorCodes, ResponseError } from 'vscode-languageserver';
import type { Feature } from '../feature.ts';

export const commands: Feature = {
  register(session) {
    const handlers = new Map(session.features.flatMap((feature) => Object.entries(feature.commands ?? {})));
    session.connection.onExecuteCommand(async ({ command, arguments: given }, token) => {
      const [uri, ...rest] = (given ?? []) as unknown[];
      const handler = handlers.get(command);
      if (!handler) throw new ResponseError(ErrorCodes.InvalidParams, `There is no command '${command}'`);
      const document = typeof uri === 'string' ? await session.documents.get({ uri }) : undefined;
      if (!document) throw new ResponseError(ErrorCodes.InvalidParams, `${command} needs the URI of an open file`);
      return handler(document, session, token, ...rest) ?? null;
    });
    return { executeCommandProvider: { commands: [...handlers.keys()] } };
  },
};
