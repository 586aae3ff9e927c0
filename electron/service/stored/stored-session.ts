import { firstDifference, formatSelection, selectionOf, spellOut } from '#shared/budget/selection';
import { BINDING_BETA } from '#shared/budget/thinking';
import { InputError } from '#shared/errors';
import { Conversation } from '#shared/log/conversation';
import type { SessionEvent } from '#shared/log/events';
import { describeOmissions, type Omission } from '#shared/log/left-out';
import { type Budget, resultsKept } from '#shared/log/options';
import type { Origin, OtherStyle } from '#shared/log/other-agent';
import type { Turn } from '#shared/log/transcript';
import { type ApiRequest, wireBetas } from '#shared/log/wire';
import { type Model, type ModelOverrides, modelOf } from '#shared/models/models';
import { planAsAsked, planAsSent, planTurn, type TurnPlan } from '#shared/plan/plan';
import { conversationUnder } from '#shared/plan/what-if';
import { ImageStore, sha256 } from '../../store/content/images';
import { loadRequest } from '../../store/content/request-body';
import { SupplyStore } from '../../store/content/supplies';
import { LogReader } from '../../store/log-reader';
import { loadAgentsBody, type Reader } from './agents-body';

export interface RebuiltRequest extends ApiRequest {
  /** How the body differs from what was asked for. */
  warnings: string[];
}

const REBUILT: Record<OtherStyle['evidence'], string> = {
  seen: "This is rebuilt from the other agent's request. It has the same images, but may differ in its text and fields.",
  partial: 'The real body was partial: it held only the new messages. This is the whole thread.',
  inferred: "The log has no request for this turn. This one is rebuilt from the other agent's history.",
};

const REBUILT_WHAT_IF =
  "This is rebuilt from the other agent's history, and may hold text that the agent had removed.";

function blanksIn({ conversation, sent }: TurnPlan): string[] {
  const blanks = spellOut(sent).filter((number) => conversation.history.image(number)?.image.absence);
  if (blanks.length === 0) return [];
  return [
    `The log has no pixels for image ${formatSelection(selectionOf(blanks))}, so a blank picture stands in.`,
  ];
}

/** A session's log as it stands, for reading only. */
export class StoredSession {
  readonly conversation: Conversation;
  readonly model: Model;
  readonly images: ImageStore;
  readonly supplies: SupplyStore;
  readonly scripted: boolean;
  readonly origin?: Origin;
  private readonly leftOut: Omission[];

  static async read(folder: string, models: ModelOverrides): Promise<StoredSession> {
    const { events, problems } = await new LogReader(folder).read();
    return new StoredSession(folder, events, problems, models);
  }

  private constructor(
    readonly folder: string,
    events: SessionEvent[],
    readonly problems: string[],
    readonly models: ModelOverrides,
  ) {
    this.conversation = new Conversation(events);
    this.model = modelOf(this.conversation.next.envelope.setup, models);
    const { header } = this.conversation;
    this.scripted = header?.scripted ?? false;
    this.origin = header?.origin;
    this.leftOut = header?.leftOut ?? [];
    this.images = new ImageStore(folder);
    this.supplies = new SupplyStore(folder);
  }

  /** The same images under another log, which is written nowhere. */
  withEvents(events: SessionEvent[]): StoredSession {
    return new StoredSession(this.folder, events, this.problems, this.models);
  }

  /** By default the last. */
  turn(number = this.conversation.turns.length): Turn {
    const { turns } = this.conversation;
    const turn = turns[number - 1];
    if (turn) return turn;
    throw new InputError(
      turns.length > 0
        ? `There is no turn ${number}. Choose one from 1 to ${turns.length}.`
        : 'This session has not sent a request yet.',
    );
  }

  /** The turn after the last is the request that would be sent now. */
  turnOrNext(number: number): Turn {
    const { next } = this.conversation;
    return number === next.number ? next : this.turn(number);
  }

  /** Whether `budget` picks the very images that another agent sent in this turn. */
  sendsTheSame(turn: Turn, budget: Budget): boolean {
    if (!turn.request?.foreign || resultsKept(budget)) return false;
    const { sent } = planTurn(this.conversation, turn, budget, this.model);
    return firstDifference(sent, turn.request.sent) === Infinity;
  }

  /** A turn's body as it was sent, or as it would have been under `budget`. */
  async rebuild(turn: Turn, budget?: Budget, reader: Reader = 'person'): Promise<RebuiltRequest> {
    const { conversation, model } = this;
    const { foreign, hash } = turn.request ?? {};
    // A partial body is of no use without its thread, so only a person gets it.
    const isStored = foreign?.stored || (foreign && hash && !budget && reader === 'person');
    if (!isStored || this.leftOut.length > 0) return this.fromHistory(turn, budget);
    const plan = budget ? planTurn(conversation, turn, budget, model) : planAsSent(conversation, turn, model);
    const found = await loadAgentsBody(this.folder, plan, reader);
    if (typeof found === 'string') {
      const rebuilt = await this.fromHistory(turn, budget);
      return { ...rebuilt, warnings: [found, ...rebuilt.warnings] };
    }
    const warnings = [...found.warnings, ...(found.hasBlanks ? blanksIn(plan) : [])];
    // The setup has the agent's own betas, and not the one that the proxy adds with this field.
    const added = Object(found.body.thinking).block_binding ? [BINDING_BETA] : [];
    const betas = [...new Set([...wireBetas(turn.envelope.setup, plan.budget), ...added])];
    return { body: found.body, betas, warnings };
  }

  /** A turn's body as its agent wrote it, before any budget of the proxy's. */
  async asAsked(turn: Turn): Promise<RebuiltRequest> {
    if (!turn.request?.asked) return this.rebuild(turn);
    const plan = planAsAsked(this.conversation, turn, this.model);
    const found = await loadAgentsBody(this.folder, plan, 'person', 'asked');
    if (typeof found === 'string')
      throw new InputError(`${found} Leave out --asked to rebuild what went out.`);
    return { ...found, betas: turn.envelope.setup.betas };
  }

  private async fromHistory(asSent: Turn, budget?: Budget): Promise<RebuiltRequest> {
    const { images, model } = this;
    // The next request follows the real past, whatever is imagined.
    const conversation =
      budget && asSent.request ? conversationUnder(this.conversation, budget) : this.conversation;
    const turn = conversation.turns[asSent.number - 1] ?? asSent;
    const warnings: string[] = [];
    const plan = (): TurnPlan => {
      const replan = budget ?? (warnings.length > 0 ? turn.request?.budget : undefined);
      return replan ? planTurn(conversation, turn, replan, model) : planAsSent(conversation, turn, model);
    };
    const request = await loadRequest({
      images,
      plan,
      onUnreadable(ref, reason) {
        warnings.push(`${images.pathOf(ref)}: ${reason}, so a placeholder stands in for it.`);
        conversation.history.lose(ref.id, { since: 1, reason });
      },
    });
    if (this.leftOut.length > 0)
      return {
        ...request,
        warnings: [`${describeOmissions(this.leftOut)}, so this is not the body that was sent.`],
      };
    const record = budget || warnings.length > 0 ? undefined : turn.request;
    const evidence = turn.request?.foreign?.evidence;
    if (evidence === 'seen' && budget) warnings.push(REBUILT_WHAT_IF);
    else if (evidence && !budget) warnings.push(REBUILT[evidence]);
    else if (record && sha256(JSON.stringify(request.body)) !== record.hash) {
      const isInherited = turn.number < (conversation.header?.fork?.turn ?? 0);
      const cause = isInherited
        ? 'this fork has changed what it inherited'
        : 'the log is damaged or was edited';
      warnings.push(`This is not the body that turn ${turn.number} sent: ${cause}.`);
    }
    return { ...request, warnings: [...warnings, ...blanksIn(plan())] };
  }
}
