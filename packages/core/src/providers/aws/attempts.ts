import { hadNoEffect } from './errors.ts';

type AttemptMiddleware = <Request, Reply>(
  next: (request: Request) => Promise<Reply>,
) => (request: Request) => Promise<Reply>;

interface Watchable {
  middlewareStack: { add(middleware: AttemptMiddleware, options: { step: 'deserialize'; priority: 'high' }): void };
}

/**
 * The SDK retries a call and throws only the last failure, though an earlier attempt may have succeeded although its reply was lost.
 * Returns a function that says whether any failed attempt of this command may have taken effect.
 */
export function watchAttempts(command: Watchable): () => boolean {
  let inDoubt = false;
  const notice: AttemptMiddleware = (next) => (request) =>
    next(request).catch((error: unknown) => {
      inDoubt ||= !hadNoEffect(error);
      throw error;
    });
  // This step runs inside the retry loop, and at this priority it sees errors once they are parsed.
  command.middlewareStack.add(notice, { step: 'deserialize', priority: 'high' });
  return () => inDoubt;
}
