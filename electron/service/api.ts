import type { Duplex, Readable } from 'node:stream';
import type { Connection, ImageVariant, Push } from '#shared/app/contract';
import type { ServedImage } from '../store/content/served-images';

/** A file for the user to save. Its name has only letters, digits, dashes and a dot. */
export interface Download {
  name: string;
  bytes: number;
  open(): Readable;
}

/** What a host, Electron or the browser's, needs in order to show the app. */
export interface ServiceApi {
  connect(push: (message: Push) => void): Connection;
  /** Undefined when there is no such session or image, or the file cannot be read. */
  readImage(session: string, id: string, variant: ImageVariant): Promise<ServedImage | undefined>;
  /** The request body that a ticket stands for, once. */
  takeBody(ticket: string): Buffer | undefined;
  /** The same for an export. */
  takeDownload(ticket: string): Download | undefined;
  /** The session's desktop as raw RFB bytes. */
  openViewer(session: string): Promise<Duplex>;
}

/** Encryption for the API key, from a host that has a keyring. */
export interface KeyVault {
  encrypt(key: string): Promise<Buffer>;
  decrypt(sealed: Buffer): Promise<string>;
}
