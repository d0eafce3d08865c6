import { messageOf } from '@muster/core';
import { WebAPIRateLimitedError, type WebClient } from '@slack/web-api';

// Slack allows about 20 of these calls a minute, so an answer is kept a moment, and longer only while Slack says to wait.
const freshMs = 5000;
const staleMs = 120_000;

/** Who is in which user group. A group that cannot be read has no members. */
export class Groups {
  readonly #client: WebClient;
  readonly #log: (line: string) => void;
  readonly #asked = new Map<string, { at: number; members: Promise<string[]> }>();
  readonly #known = new Map<string, { at: number; members: string[] }>();
  #waitUntil = 0;

  constructor(client: WebClient, log: (line: string) => void) {
    this.#client = client;
    this.#log = log;
  }

  async holds(group: string, user: string): Promise<boolean> {
    let asked = this.#asked.get(group);
    if (!asked || Date.now() - asked.at > freshMs)
      this.#asked.set(group, (asked = { at: Date.now(), members: this.#read(group) }));
    return (await asked.members).includes(user);
  }

  async #read(group: string): Promise<string[]> {
    if (Date.now() >= this.#waitUntil) {
      try {
        const { users: members = [] } = await this.#client.usergroups.users.list({ usergroup: group });
        this.#known.set(group, { at: Date.now(), members });
        return members;
      } catch (error) {
        this.#log(`Cannot read the user group ${group}: ${messageOf(error)}`);
        if (!(error instanceof WebAPIRateLimitedError)) return [];
        this.#waitUntil = Date.now() + error.retryAfter * 1000;
      }
    }
    const known = this.#known.get(group);
    return known && Date.now() - known.at < staleMs ? known.members : [];
  }
}
