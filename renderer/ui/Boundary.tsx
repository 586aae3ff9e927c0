import { Component, type ReactNode } from 'react';
import { messageOf } from '#shared/errors';

interface BoundaryState {
  problem?: string;
}

/** Keeps one session that cannot be drawn from taking the session list with it. */
export class Boundary extends Component<{ children: ReactNode }, BoundaryState> {
  override state: BoundaryState = {};

  static getDerivedStateFromError(error: unknown): BoundaryState {
    return { problem: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.problem === undefined) return this.props.children;
    return (
      <p className="empty" role="alert">
        This session cannot be shown. {this.state.problem}
      </p>
    );
  }
}
