import type { Engine, Session, Collection } from '@muster/core';
import type { WebClient } from '@slack/web-api';
import type { Groups } from './access/groups.ts';
import type { Request } from './requests/request.ts';
import type { Outbox } from './transport/outbox.ts';

export type Log = (line: string) => void;

/** What every part of the bot works with. */
export interface Bot {
  engine: Engine;
  /** Its config is the last good one. */
  session: Session;
  client: WebClient;
  outbox: Outbox;
  groups: Groups;
  requests: Collection<Request>;
  log: Log;
}
