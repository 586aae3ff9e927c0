/** Text carries the contract, and bytes carry the desktop. */
export type Frame = string | Uint8Array;

export interface Listener {
  onFrame(frame: Frame): void;
  /** Called once, whichever end closed the channel. */
  onClose(): void;
}

/** An ordered, two-way pipe: a MessagePort in Electron, a WebSocket in a browser. */
export interface Channel {
  /** Call it once, as soon as the channel exists. */
  listen(listener: Listener): void;
  /** Does nothing once the channel is closed. */
  send(frame: Frame): void;
  close(): void;
}
