import type { Conversation } from '../log/conversation';
import type { Envelope } from '../log/envelope';
import type { Setup } from '../log/events';
import type { Budget } from '../log/options';
import type { Turn } from '../log/transcript';
import { billOf, costOf, NO_USAGE, reportedInput } from '../models/cost';
import { type Model, type ModelOverrides, modelOf } from '../models/models';
import { planAsSent, planEach, planSession, planTurn, type TurnPlan } from '../plan/plan';
import { unseenInput } from '../plan/unseen';
import { Calibration } from './estimate';
import { type Conditions, type Forecast, forecast, Simulation } from './forecast';

interface PreviewOptions {
  /** The rows then end with the request that would go out at this time. */
  nextAt?: number;
  /** The user's prices and traits, for any earlier model of the session. */
  overrides?: ModelOverrides;
}

function isSameModel(a: Setup, b: Setup | undefined): boolean {
  return a.model === b?.model && a.plainTools === b.plainTools;
}

/** Each turn's own model. The session's latest is given. */
function modelsOf(
  { turns, events }: Conversation,
  latest: Model,
  overrides: ModelOverrides,
): Conditions['modelAt'] {
  const last = events.findLast((event) => event.type === 'setup');
  const earlier = new Map<Envelope, Model>();
  for (const { envelope } of turns) {
    if (!isSameModel(envelope.setup, last) && !earlier.has(envelope))
      earlier.set(envelope, modelOf(envelope.setup, overrides));
  }
  return earlier.size === 0 ? () => latest : ({ envelope }: Turn) => earlier.get(envelope) ?? latest;
}

/** In dollars: what the judge and the summaries have cost, whatever N is. Null without a price. */
function errandCost({ events }: Conversation, latest: Model, overrides: ModelOverrides): number | null {
  const last = events.findLast((event) => event.type === 'setup');
  let [{ price }, dollars] = [latest, 0];
  for (const event of events) {
    if (event.type === 'setup') ({ price } = isSameModel(event, last) ? latest : modelOf(event, overrides));
    if (event.type === 'forked') dollars = 0;
    if (event.type === 'reply' || !('usage' in event) || !event.usage) continue;
    dollars += price ? costOf(event.usage, price) : Number.NaN;
  }
  return Number.isNaN(dollars) ? null : dollars;
}

/**
 * A what-if costs what was reported, plus the difference between two predictions made the same way.
 * So one that changes nothing costs exactly what was reported.
 */
function tiedCost(
  row: Forecast,
  record: Pick<Forecast, 'cost' | 'predictedCost'> | undefined,
): number | null {
  const { predictedCost, model, inputTokens, usage } = row;
  if (!model.price || predictedCost === null || record?.cost == null) return predictedCost;
  const cost = record.cost + (predictedCost - (record.predictedCost ?? 0));
  if (cost >= record.cost) return cost;
  const allCached = costOf(
    { ...NO_USAGE, cacheRead: inputTokens, output: usage.output, isBatch: usage.isBatch },
    model.price,
  );
  return Math.max(cost, Math.min(allCached, record.cost));
}

/** A session's rows, as sent and under any other budget. Make a new one when the log has grown. */
export class Preview {
  readonly asSent: Forecast[];
  readonly conditions: Conditions;
  readonly overrides: ModelOverrides;
  private readonly hasNext: boolean;
  private readonly errands: number | null;
  private readonly hasUsage: boolean;
  private readonly isImport: boolean;

  /** `model` is the one that the session uses now. */
  constructor(
    readonly conversation: Conversation,
    readonly model: Model,
    { nextAt, overrides = {} }: PreviewOptions = {},
  ) {
    const plans = planSession(conversation, model);
    this.overrides = overrides;
    this.hasNext = nextAt !== undefined;
    if (this.hasNext) plans.push(planAsSent(conversation, conversation.next, model));
    this.conditions = {
      modelAt: modelsOf(conversation, model, overrides),
      calibration: new Calibration(),
      now: nextAt ?? 0,
      opening: plans[0],
    };
    this.errands = errandCost(conversation, model, overrides);
    this.hasUsage = conversation.turns.some((turn) => reportedInput(turn) > 0);
    const [header] = conversation.events;
    this.isImport = header?.type === 'session' && header.origin?.via === 'import';
    this.asSent = this.playRecord(plans);
  }

  /** The past as it would have been. The next request follows the real past, whatever is imagined. */
  whatIf(budget: Budget): Forecast[] {
    return [...this.rowsUnder(budget)];
  }

  /** The same a row at a time, for a caller that cannot stop for all of them. */
  *rowsUnder(budget: Budget): Generator<Forecast> {
    const { conversation, model, conditions } = this;
    yield* this.simulateEach(planEach(conversation, model, budget));
    if (!this.hasNext) return;
    const next = planTurn(conversation, conversation.next, budget, model);
    yield* forecast([...this.asSent.slice(0, -1), next], conditions).slice(-1);
  }

  /** Forecasts any plans of this session's turns. */
  simulate(plans: readonly TurnPlan[]): Forecast[] {
    return [...this.simulateEach(plans)];
  }

  *simulateEach(plans: Iterable<TurnPlan>): Generator<Forecast> {
    const simulation = new Simulation(this.conditions);
    for (const plan of plans) yield this.tied(simulation.play(plan));
  }

  /** The same with every turn sent to `model`, tied to the reported usage at that model's price. */
  simulateOn(model: Model, plans: readonly TurnPlan[]): Forecast[] {
    const { price } = model;
    return forecast(plans, { ...this.conditions, modelAt: () => model }).map((row) => {
      const record = this.asSent[row.turn.number - 1];
      if (price && record?.turn.reply && reportedInput(record.turn) > 0) {
        const cost = billOf(record.turn.reply.usage, price, this.overrides);
        row.cost = tiedCost(row, { cost, predictedCost: costOf(record.usage, price) });
      }
      return row;
    });
  }

  /** The one total of a session, with the judge and summaries in it. Null if any price is unknown. */
  total(rows: readonly Forecast[] = this.asSent): number | null {
    // What a fork has inherited was paid for by its original.
    const firstOwn = this.conversation.header?.fork?.turn;
    return this.fromTurnOne(firstOwn ? rows.filter(({ turn }) => turn.number >= firstOwn) : rows);
  }

  /** The same with a fork's inherited turns, for comparing budgets over a whole conversation. */
  fromTurnOne(rows: readonly Forecast[]): number | null {
    let dollars = this.errands;
    for (const row of rows) {
      if (dollars === null || row.cost === null) return null;
      if (this.isBilled(row.turn)) dollars += row.cost;
    }
    return dollars;
  }

  /** Whether all of the total as sent comes from reported usage. */
  get isReported(): boolean {
    return this.conversation.turns.every((turn) => !this.isBilled(turn) || reportedInput(turn) > 0);
  }

  /** The models that leave the total unknown. */
  get unpriced(): string[] {
    const models = [...this.asSent.map(({ model }) => model), this.model];
    return [...new Set(models.flatMap(({ id, price }) => (price ? [] : id)))];
  }

  /** The first thing in any request's input that its body does not show. */
  get unseenInput(): string | undefined {
    const row = this.asSent.find(unseenInput);
    return row && unseenInput(row);
  }

  /** How far the estimates were from reported usage, as a mean share. Undefined with none to compare. */
  get estimateError(): number | undefined {
    const errors = this.asSent.flatMap((row) => {
      const reported = unseenInput(row) ? 0 : reportedInput(row.turn);
      return reported > 0 ? Math.abs(row.inputTokens - reported) / reported : [];
    });
    return errors.length > 0 ? errors.reduce((sum, error) => sum + error) / errors.length : undefined;
  }

  /** An import may just lack a request's reply. A recording still awaits it, unless it has no usage at all. */
  isBilled({ request, reply, failure }: Turn): boolean {
    // Calls by hand have a total of what they would cost, until a task brings a real one.
    if (request?.byHand) return !this.conversation.lateTask;
    if (reply) return true;
    return request?.foreign !== undefined && failure === undefined && (this.isImport || !this.hasUsage);
  }

  /** Each request is forecast from the usage of earlier turns alone. */
  private playRecord(plans: readonly TurnPlan[]): Forecast[] {
    const simulation = new Simulation(this.conditions);
    return plans.map((plan) => {
      const row = simulation.play(plan);
      const { turn, model } = row;
      this.conditions.calibration.learn(row, row.inputTokens);
      if (model.price && turn.reply && reportedInput(turn) > 0)
        row.cost = billOf(turn.reply.usage, model.price, this.overrides);
      return row;
    });
  }

  private tied(row: Forecast): Forecast {
    row.cost = tiedCost(row, this.asSent[row.turn.number - 1]);
    return row;
  }
}
