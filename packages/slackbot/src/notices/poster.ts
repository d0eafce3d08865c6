import { createHash } from 'node:crypto';
import { type Cluster, hasEnded, messageOf, type Notice, type Shelf, warningKey } from '@muster/core';
import type { Bot } from '../bot.ts';
import { escape, inert, type Message, say } from '../messages/markup.ts';
import { slackUserOf } from '../requests/request.ts';
import { channelFor, explainAbsence } from '../threads/channels.ts';
import { type Told, toldShelf } from './told.ts';
import { offerFor, placesFor, updateWarning, warningOf } from './warning.ts';

const hourMs = 3_600_000;

/** A notice that comes and goes is one piece of news, unless it has been gone for this long. */
const memoryMs = 24 * hourMs;

const emoji = { budget: ':moneybag:', trouble: ':warning:' };

function idOf({ id }: Cluster, { key }: Notice): string {
  return `n${createHash('sha256').update(`${id} ${key}`).digest('hex').slice(0, 24)}`;
}

/** Posts each of the policies' notices once. One that Slack refuses is tried again after the next tick. */
export class NoticePoster {
  readonly #bot: Bot;
  readonly #told: Shelf<Told>;
  /** The outbox waits for as long as Slack is down, and ticks go on meanwhile. */
  readonly #tending = new Set<string>();
  /** Those whose failure is in the log already. */
  readonly #complaints = new Set<string>();

  constructor(bot: Bot) {
    this.#bot = bot;
    this.#told = toldShelf(bot.session);
  }

  /** Takes all that one tick has to say. Never throws. */
  async post(tick: readonly { cluster: Cluster; notices: readonly Notice[] }[]): Promise<void> {
    const held = new Map(
      tick.flatMap(({ cluster, notices }) => notices.map((notice) => [idOf(cluster, notice), { cluster, notice }])),
    );
    const ids = new Set([...held.keys(), ...this.#earlier()]);
    for (const id of this.#complaints) if (!ids.has(id)) this.#complaints.delete(id);
    await Promise.all(
      [...ids].map((id) =>
        this.#tend(id, () => {
          const due = held.get(id);
          return due ? this.#tell(id, due.cluster, due.notice) : this.#retire(id);
        }),
      ),
    );
  }

  #earlier(): string[] {
    try {
      return this.#told.keys();
    } catch (error) {
      this.#bot.log(messageOf(error));
      return [];
    }
  }

  async #tend(id: string, work: () => Promise<void>): Promise<void> {
    if (this.#tending.has(id)) return;
    this.#tending.add(id);
    try {
      await work();
      this.#complaints.delete(id);
    } catch (error) {
      if (!this.#complaints.has(id)) this.#bot.log(`A notice was not posted. ${messageOf(error)}`);
      this.#complaints.add(id);
    } finally {
      this.#tending.delete(id);
    }
  }

  async #tell(id: string, cluster: Cluster, { key, kind, text }: Notice): Promise<void> {
    const { engine, session } = this.#bot;
    const heldAt = session.clock.now();
    const told = this.#told.get(id);
    if (told) return heldAt - told.heldAt > hourMs ? this.#told.put(id, { ...told, heldAt }) : undefined;

    const about = { cluster: cluster.name, clusterId: cluster.id, heldAt };
    if (kind !== 'lease' && kind !== 'overdue') {
      const places = [channelFor(session, { cluster }) ?? []].flat();
      return this.#told.put(id, { ...about, ...(await this.#send(places, say(`${emoji[kind]} ${escape(text)}`))) });
    }
    const lease = engine.leaseOf(session.store, cluster);
    // It may have been extended since the tick looked.
    if (kind === 'overdue') {
      if (!lease || !hasEnded(lease, heldAt)) return;
      const owner = slackUserOf(lease.owner);
      const message = say(`:hourglass: ${owner ? `<@${owner}>: ` : ''}${escape(text)}`);
      const places = await placesFor(this.#bot, cluster, lease);
      return this.#told.put(id, { ...about, ...(await this.#send(places, message)) });
    }
    if (!lease || warningKey(lease) !== key) return;
    const posted = await this.#send(await placesFor(this.#bot, cluster, lease), warningOf(id, text, lease));
    this.#told.put(id, { ...about, ...posted, offer: offerFor(lease) });
    return updateWarning(this.#bot, id);
  }

  /** To the first of the places that the bot can post in. */
  async #send([channel, ...others]: string[], message: Message): Promise<{ channel: string; ts: string }> {
    const { outbox, client } = this.#bot;
    if (channel === undefined) throw new Error(`The config has no slack.channel for this: ${message.text}`);
    try {
      const posted = await outbox.send('post', channel, () =>
        client.chat.postMessage({ channel, ...message, ...inert }),
      );
      return { channel: posted.channel ?? channel, ts: posted.ts ?? '' };
    } catch (error) {
      if (others.length > 0) return this.#send(others, message);
      throw new Error(explainAbsence(error, channel) ?? messageOf(error), { cause: error });
    }
  }

  async #retire(id: string): Promise<void> {
    await updateWarning(this.#bot, id);
    const told = this.#told.get(id);
    if (told && !told.offer && this.#bot.session.clock.now() - told.heldAt > memoryMs) this.#told.discard(id);
  }
}
