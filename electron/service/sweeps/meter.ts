import type { SessionEvent } from '#shared/log/events';
import { advanceOverview, type SessionOverview, startOverview } from '#shared/log/overview';
import type { ModelOverrides } from '#shared/models/models';
import type { Journal } from '../../store/journal';

/** What the runs that are going on have spent so far, with their judges, summaries and child agents. */
export class Meter {
  /** By session: its run's own session, and its overview once it has had an event. */
  private readonly members = new Map<string, { run: string; overview?: SessionOverview }>();

  constructor(private readonly models: ModelOverrides) {}

  /** The cost is null where a price or a reply's usage is not known. */
  get reading(): { runs: number; cost: number | null } {
    let runs = 0;
    let cost: number | null = 0;
    for (const [session, { run, overview = { cost: 0 } }] of this.members) {
      if (session === run) runs++;
      cost = cost === null || overview.cost === null ? null : cost + overview.cost;
    }
    return { runs, cost };
  }

  open(run: string): void {
    this.members.set(run, { run });
  }

  close(run: string): void {
    for (const [session, member] of this.members) if (member.run === run) this.members.delete(session);
  }

  /** Takes any session's latest event, and tells whether it changed the cost. */
  count({ header, conversation }: Journal, event: SessionEvent): boolean {
    const member = this.members.get(header.id);
    if (!member) return false;
    if (event.type === 'agent_spawned') this.members.set(event.agent, { run: member.run });
    const before = member.overview ?? startOverview(header);
    const unseen = member.overview ? [event] : conversation.events;
    member.overview = unseen.reduce((overview, each) => advanceOverview(overview, each, this.models), before);
    return member.overview.cost !== before.cost;
  }
}
