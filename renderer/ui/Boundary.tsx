import { Component, type ReactNode } from 'react';
import { messageOf } from '#shared/errors';
import { Failure } from './PaneState';

interface BoundaryProps {
  /** What it holds, to begin a sentence with. */
  name?: string;
  /** The grid area that its content would have taken. */
  area?: string;
  children: ReactNode;
}

interface BoundaryState {
  problem?: string;
}

/** Keeps a pane that cannot be drawn from taking the others with it. */
export class Boundary extends Component<BoundaryProps, BoundaryState> {
  override state: BoundaryState = {};

  static getDerivedStateFromError(error: unknown): BoundaryState {
    return { problem: messageOf(error) };
  }

  override render(): ReactNode {
    const { name = 'This page', area, children } = this.props;
    if (this.state.problem === undefined) return children;
    const retry = { label: 'Try again', run: () => this.setState({ problem: undefined }) };
    return (
      <div className="failed-pane" style={{ gridArea: area }}>
        <Failure title={`${name} cannot be shown`} action={retry}>
          {this.state.problem}
        </Failure>
      </div>
    );
  }
}
