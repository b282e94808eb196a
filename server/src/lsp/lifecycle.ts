import {
  ErrorCodes,
  ExitNotification,
  InitializeRequest,
  Message,
  ResponseError,
  ShutdownRequest,
  type MessageStrategy,
  type RequestMessage,
} from 'vscode-languageserver';

/** A refused request becomes this one, whose parameter is its answer: only a handler can answer a request. */
export const REFUSE = '$/refuse';

/** Outside the time from `initialize` to `shutdown`, it refuses requests and drops every notification but `exit`. */
export class Lifecycle implements MessageStrategy {
  private state: 'new' | 'running' | 'shut down' = 'new';

  /** Not called for an `initialize` that fails, which the client may send again. */
  didInitialize(): void {
    this.state = 'running';
  }

  readonly handleMessage: MessageStrategy['handleMessage'] = (message, next) => {
    if (Message.isRequest(message)) {
      const error = this.refusalOf(message.method);
      if (error) return next({ ...message, method: REFUSE, params: error } as RequestMessage);
      if (message.method === ShutdownRequest.method) this.state = 'shut down';
    }
    const isDropped =
      Message.isNotification(message) && this.state !== 'running' && message.method !== ExitNotification.type.method;
    return isDropped ? undefined : next(message);
  };

  private refusalOf(method: string): ResponseError | undefined {
    if (this.state === 'shut down') return new ResponseError(ErrorCodes.InvalidRequest, 'The server is shut down.');
    if ((this.state === 'new') === (method === InitializeRequest.method)) return undefined;
    return this.state === 'new'
      ? new ResponseError(ErrorCodes.ServerNotInitialized, "The first request must be 'initialize'.")
      : new ResponseError(ErrorCodes.InvalidRequest, 'The server is initialized already.');
  }
}
