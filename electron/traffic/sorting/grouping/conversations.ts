import { sha256 } from '../../../store/content/images';
import type { Item, Preamble, Response, TrafficRequest } from '../../exchange';
import { continuationScore, matchScore, offeredBy, soughtBy } from '../matching';
import type { Outline } from '../outline';
import type { Tracker } from '../tracker';
import { ClueIndex } from './clue-index';
import { Prompt, wordsOf } from './fresh-prompt';
import { isSideCall, type Main } from './side-calls';

/** A request, in the forms that are compared. `items` are as a history has them. */
export interface Arrival {
  request: TrafficRequest;
  items: Item[];
  outline: Outline;
  name?: string;
}

interface Known {
  name?: string;
  /** Of its latest request. */
  prompt?: Prompt;
  preamble?: Preamble;
}

/** Only what follows the model's last words can be a prompt of its own. Anything before them is a history, or examples. */
function promptOf({ request: { system, tools = [] }, items, outline }: Arrival): Prompt {
  // A system prompt may tell the time, and the tools on offer may depend on the page.
  const agent = sha256(`${system?.replace(/\d+/g, '')} ${tools[0]?.name}`);
  return new Prompt(agent, wordsOf(items.slice(outline.replies.at(-1)?.end)));
}

/** The conversations that are open, and which of them a request belongs to. */
export class Conversations {
  /** The one that was used last comes last. */
  private readonly known = new Map<Tracker, Known>();
  private readonly named = new Map<string, Tracker>();
  private readonly index = new ClueIndex<Tracker>();
  latest?: Tracker;

  get size(): number {
    return this.known.size;
  }

  /** The one that has been quiet longest comes first. */
  all(): Iterable<Tracker> {
    return this.known.keys();
  }

  byName(name: string): Tracker | undefined {
    return this.named.get(name);
  }

  /** Undefined for the first request of a conversation. */
  find(arrival: Arrival): Tracker | 'side call' | undefined {
    const { request, items, outline, name } = arrival;
    const tracker = name === undefined ? this.continuedBy(arrival) : this.named.get(name);
    const holdsHistory =
      tracker?.latest && outline.replies.length > 0 && matchScore(outline, tracker.latest) > 0;
    const main = this.asMain(tracker ?? this.latest, holdsHistory ? 'history' : tracker ? 'name' : 'time');
    if (isSideCall(request, items, main)) return 'side call';
    return tracker ?? (name === undefined ? this.steppedOnBy(arrival) : undefined);
  }

  use(tracker: Tracker, name: string | undefined): void {
    const known = this.known.get(tracker);
    this.known.delete(tracker);
    this.known.set(tracker, { ...known, name });
    if (name !== undefined) this.named.set(name, tracker);
    this.latest = tracker;
  }

  /** Call it once the request is logged. It returns what to call once the response is. */
  learn(tracker: Tracker, arrival: Arrival): (response: Response) => void {
    const known = this.known.get(tracker) ?? {};
    const { model, system, tools } = arrival.request;
    known.preamble = { model, system, tools };
    // One with a name is found by that alone.
    if (known.name !== undefined) return () => {};
    const prompt = promptOf(arrival);
    known.prompt = prompt;
    const file = (): void => this.index.file(tracker, [...offeredBy(tracker.latest), ...prompt.clues]);
    file();
    return (response) => {
      if (this.known.get(tracker)?.prompt !== prompt) return;
      if (!('failure' in response)) prompt.takeReply(response);
      file();
    };
  }

  remove(tracker: Tracker): void {
    const name = this.known.get(tracker)?.name;
    if (name !== undefined) this.named.delete(name);
    if (this.latest === tracker) this.latest = undefined;
    this.known.delete(tracker);
    this.index.remove(tracker);
  }

  private continuedBy({ request: { continues }, outline }: Arrival): Tracker | undefined {
    return this.index.best(soughtBy(outline, continues), ({ latest }) => {
      if (!latest) return 0;
      return continues === undefined ? matchScore(outline, latest) : continuationScore(continues, latest);
    });
  }

  /** The run of fresh prompts whose next step this is. */
  private steppedOnBy(arrival: Arrival): Tracker | undefined {
    if (arrival.request.continues !== undefined) return undefined;
    const prompt = promptOf(arrival);
    return this.index.best(prompt.sought, (tracker) => {
      const earlier = this.known.get(tracker)?.prompt;
      // An agent cannot write its next step before it has the reply to this one.
      return earlier && tracker.latest?.status !== 'awaited' ? prompt.scoreAfter(earlier) : 0;
    });
  }

  private asMain(tracker: Tracker | undefined, tie: Main['tie']): Main | undefined {
    const preamble = tracker && this.known.get(tracker)?.preamble;
    if (!preamble) return undefined;
    const hasImages = tracker.journal.conversation.history.images.length > 0;
    return { preamble, isAgent: hasImages || Boolean(preamble.tools?.length), tie };
  }
}
