import type { EventOf, SandboxOptions, SessionEvent, StartChore } from './events';
import { type Budget, budgetFor, DEFAULT_BUDGET, sameBudget } from './options';
import { DEFAULT_RULES, type Rules } from './rules';

/** What the log says about how the session is to go on. */
export class RunState {
  /** The budget that the next request will use. */
  budget: Budget = DEFAULT_BUDGET;
  /** The user's budget, while a step down from it has yet to get a reply. */
  steppedDownFrom?: Budget;
  rules: Rules = DEFAULT_RULES;
  /** The ids of the child agents that it has started. */
  readonly children: string[] = [];
  /** The options of its desktops: the header's, unless they were corrected. */
  sandbox?: SandboxOptions;
  /** Whether their image is the one that the settings named. */
  savedImage = false;
  /** The container that the session last used. */
  container?: string;
  /** What each of its desktops starts with, and how many of them the last one has had. */
  startChores: StartChore[] = [];
  startChoresDone = 0;
  /** Whether a person has used this desktop since the last request. */
  wasTakenOver = false;
  /** Whether this is a desktop that has yet to be given a task. */
  awaitsTask = false;
  /** Whether it has been given one that no request has taken yet. */
  isTaskNew = false;
  /** Whether this is a fork whose desktop has yet to be rebuilt, or to be accepted as it is. */
  isRebuildDue = false;
  /** Whether the next turn is to begin by writing a summary. */
  wantsSummary = false;
  /** The summary that requests now start from. */
  summary?: string;
  /** False while another agent's requests pass unchanged. */
  isBudgetChosen = false;

  private setup: Pick<EventOf<'setup'>, 'plainTools'> = {};

  apply(event: SessionEvent): void {
    switch (event.type) {
      case 'setup':
        this.setup = event;
        this.budget = budgetFor(event, this.budget);
        break;
      case 'session':
      case 'sandbox':
        // A header is repeated when the format changes.
        if (event.type === 'session' && this.sandbox) break;
        if (event.type === 'session') this.awaitsTask = event.noTask !== undefined;
        this.sandbox = event.sandbox;
        this.savedImage = event.savedImage ?? false;
        break;
      case 'budget':
        this.takeBudget({ ...event, budget: budgetFor(this.setup, event.budget) });
        break;
      case 'rules':
        this.rules = { ...this.rules, ...event.rules };
        break;
      case 'task_given':
        this.awaitsTask = false;
        this.isTaskNew = true;
        // They named images of calls by hand, and count afresh from here.
        if (this.budget.pins) this.changePins(() => []);
        break;
      case 'request':
        // Where nobody has chosen one, the requests themselves are all there is to go by.
        if (!this.isBudgetChosen) this.budget = event.budget;
        this.wasTakenOver = event.byHand ?? false;
        this.isTaskNew = false;
        break;
      case 'reply':
        this.steppedDownFrom = undefined;
        break;
      case 'start_planned':
        this.startChores = event.chores;
        break;
      case 'profile_loaded':
      case 'copied':
      case 'set_up':
      case 'pages_opened':
        this.startChoresDone++;
        break;
      case 'desktop_opened':
        // A fork's rebuild repeats those that it has inherited.
        if (event.container !== this.container && !this.isRebuildDue) this.startChoresDone = 0;
        if (event.container !== this.container) this.wasTakenOver = false;
        this.container = event.container;
        break;
      case 'taken_over':
      case 'handed_back':
        this.wasTakenOver = true;
        break;
      case 'forked':
        this.isRebuildDue = true;
        this.isTaskNew = false;
        this.container = undefined;
        this.wasTakenOver = false;
        break;
      case 'went_live':
        this.isRebuildDue = false;
        break;
      case 'agent_spawned':
        this.children.push(event.agent);
        break;
      case 'summary_requested':
        this.wantsSummary = true;
        break;
      case 'summarised':
        this.summary = event.text;
        this.wantsSummary = false;
        break;
      case 'run_ended':
        this.wantsSummary = false;
        break;
    }
  }

  /** For an attachment's pin, which the user's own budget gets too while a step down stands. */
  changePins(change: (pins: number[]) => number[]): void {
    const changed = (budget: Budget): Budget => ({
      ...budget,
      pins: [...new Set(change(budget.pins ?? []))].sort((a, b) => a - b),
    });
    this.budget = changed(this.budget);
    this.steppedDownFrom &&= changed(this.steppedDownFrom);
  }

  private takeBudget(event: EventOf<'budget'>): void {
    const chosen = event.reason ? (this.steppedDownFrom ?? this.budget) : event.budget;
    this.steppedDownFrom = sameBudget(chosen, event.budget) ? undefined : chosen;
    this.budget = event.budget;
    this.isBudgetChosen = !event.off;
  }
}
