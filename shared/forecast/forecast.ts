import type { Usage } from '../log/events';
import type { Turn } from '../log/transcript';
import { costOf, NO_USAGE, reportedInput } from '../models/cost';
import type { Model } from '../models/models';
import type { TurnPlan } from '../plan/plan';
import { sharedBlocks, sharedPrompt } from '../plan/prefix';
import { imageTokensWithin } from '../plan/weights';
import { AutomaticCacheModel } from './automatic-cache';
import { CacheModel } from './cache';
import { type Calibration, EstimatedPrompt } from './estimate';
import { causeOfMiss, type MissCause } from './misses';
import { Reasoning } from './reasoning';

/** A plan, with what the API is expected to make of it after the requests before it. */
export interface Forecast extends TurnPlan {
  /** The one that this turn went to. */
  model: Model;
  /** An estimate of what is billed: images included, dropped thinking not. */
  inputTokens: number;
  /** Predicted, but for the output, which is the recorded reply's. */
  usage: Usage;
  /** In dollars, from `usage`. Null without a price, and 0 for a request that failed. */
  predictedCost: number | null;
  /** The figure to show. `Preview` ties it to the reported cost, where there is one. */
  cost: number | null;
  /** In thinking blocks. */
  reasoning: { kept: number; dropped: number };
  /** The first block in which the prompt differs from the previous turn's, if it does: a cache break. */
  editedAt?: number;
  /** Why it is expected not to read all that the turns before it sent. */
  miss?: MissCause;
}

/** What a simulation takes from the session as it really went. */
export interface Conditions {
  modelAt(turn: Turn): Model;
  calibration: Calibration;
  /** When a request that has not been sent is taken to go out. */
  now: number;
  /** The first request, whose usage tells whether the cache was warm. */
  opening?: TurnPlan;
}

/** Spelled out, because spreading the plan takes longer than the whole simulation. */
function blankForecast(plan: TurnPlan, model: Model): Forecast {
  const { conversation, turn, budget, sent, style, marks, limitedBy, bytes, basis } = plan;
  return {
    conversation,
    turn,
    budget,
    sent,
    style,
    marks,
    limitedBy,
    bytes,
    imageTokens: imageTokensWithin(plan, turn.extent, model),
    basis,
    model,
    inputTokens: 0,
    usage: NO_USAGE,
    predictedCost: null,
    cost: null,
    reasoning: { kept: 0, dropped: 0 },
    editedAt: undefined,
    miss: undefined,
  };
}

/** Plays a session's requests against models of the API's cache and of its thinking check. */
export class Simulation {
  private reasoning = new Reasoning();
  private cache = new CacheModel();
  private automaticCache = new AutomaticCacheModel();
  /** The share of the first request that was read from the cache. */
  private warmShare = 0;
  private previous?: Forecast;

  constructor(private readonly conditions: Conditions) {
    if (conditions.opening) this.warmAs(conditions.opening);
  }

  play(plan: TurnPlan): Forecast {
    if (this.previous?.turn.request?.byHand && plan.turn.isFresh) this.forgetUnsent();
    const { previous } = this;
    const { extent, reply, failure } = plan.turn;
    const model = this.conditions.modelAt(plan.turn);
    // The models remember the row and not the plan, so that a turn is held in memory once.
    const row = blankForecast(plan, model);
    this.previous = row;
    if (previous) this.follow(previous, row);
    row.reasoning.kept = this.reasoning.keptWithin(extent.blocks).blocks;
    row.reasoning.dropped = extent.thoughts - row.reasoning.kept;

    const prompt = this.promptOf(row);
    const tokens = prompt.tokensWithin(extent.blocks);
    const use = model.takesMarks
      ? this.cache.use(prompt, model.minCacheTokens)
      : this.automaticCache.use(prompt, model, previous ? 0 : this.warmShare * tokens);
    row.inputTokens = Math.max(use.read + use.written, tokens);
    row.usage = {
      input: row.inputTokens - use.read - use.written,
      cacheRead: use.read,
      cacheWrite: use.written,
      cacheWriteHour: use.writtenForAnHour || undefined,
      output: reply?.usage.output ?? 0,
      isBatch: reply?.usage.isBatch,
    };
    row.predictedCost = model.price && (failure === undefined ? costOf(row.usage, model.price) : 0);
    row.cost = row.predictedCost;
    row.miss = previous && causeOfMiss(previous, row, use.isExpired);
    return row;
  }

  /** Calls by hand sent nothing, so the task's first request finds the cache cold. */
  private forgetUnsent(): void {
    this.cache = new CacheModel();
    this.automaticCache = new AutomaticCacheModel();
    this.previous = undefined;
  }

  private follow(previous: Forecast, row: Forecast): void {
    const hasRestarted = previous.turn.start.blocks !== row.turn.start.blocks;
    if (hasRestarted) this.reasoning = new Reasoning();
    else
      this.reasoning.advance(previous, row, row.model.bindsThinking ? sharedBlocks(previous, row) : Infinity);
    // A fresh prompt breaks the cache only if it drops something that was marked.
    if (hasRestarted && row.turn.isFresh && this.cache.carryOver(previous, row)) return;
    const shared = sharedPrompt(previous, row);
    if (shared < previous.turn.extent.blocks) row.editedAt = Math.max(0, shared);
  }

  /** A parent, or an earlier run, may have left the start of the first request in the cache. */
  private warmAs(opening: TurnPlan): void {
    const { turn } = opening;
    const read = turn.reply?.usage.cacheRead;
    if (!read) return;
    const prompt = this.promptOf(opening);
    this.warmShare = read / reportedInput(turn);
    this.cache.warm(prompt, this.warmShare * prompt.tokensWithin(turn.extent.blocks));
  }

  private promptOf(plan: TurnPlan): EstimatedPrompt {
    const { modelAt, calibration, now } = this.conditions;
    const at = plan.turn.request?.at ?? now;
    return new EstimatedPrompt(plan, at, modelAt(plan.turn), calibration, this.reasoning);
  }
}

export function forecast(plans: readonly TurnPlan[], conditions: Conditions): Forecast[] {
  const simulation = new Simulation(conditions);
  return plans.map((plan) => simulation.play(plan));
}
