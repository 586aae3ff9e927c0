export interface ChildRequest {
  task: string;
  inheritContext: boolean;
  borrowDesktop: boolean;
}

/** A session's parent and children. Its words are for the model, and it refuses with `ToolError`. */
export interface Family {
  spawn(request: ChildRequest, signal: AbortSignal): Promise<string>;
  /** `to` is a child's id, or "parent". */
  message(to: string, text: string): Promise<void>;
  /** Until no child runs, a message arrives or the time is up. Returns how the children stand. */
  wait(seconds: number, signal: AbortSignal): Promise<string>;
  stopChildren(): Promise<void>;
}
