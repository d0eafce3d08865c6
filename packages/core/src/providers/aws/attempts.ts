import { EC2ServiceException } from '@aws-sdk/client-ec2';
import { hadNoEffect, ruleFor } from './errors.ts';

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

/** EC2 answers a lack of capacity with a 500, which the SDK would send twice more before another size or zone is tried. */
export function giveUpOnShortage(command: Watchable): void {
  const demote: AttemptMiddleware = (next) => (request) =>
    next(request).catch((error: unknown) => {
      if (error instanceof EC2ServiceException && ruleFor(error.name)?.kind === 'capacity')
        error.$metadata.httpStatusCode = 400;
      throw error;
    });
  command.middlewareStack.add(demote, { step: 'deserialize', priority: 'high' });
}
