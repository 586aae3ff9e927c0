import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { UNSENT_PREFIX } from '#shared/app/attachments';
import type { Connection, ImageVariant, Push, SessionListing } from '#shared/app/contract';
import { InputError } from '#shared/errors';
import { isSample } from '#shared/log/samples';
import type { Backend } from '../sandbox/backend';
import { ImageStore } from '../store/content/images';
import { readFull, readThumbnail, type ServedImage } from '../store/content/served-images';
import { findHome, type Home } from '../store/home';
import { loadSettings } from '../store/settings';
import type { Download, KeyVault, ServiceApi } from './api';
import { coalesce } from './coalesce';
import { type ServiceHome, startCleanUp } from './engine/desktops';
import { Imports } from './imports/imports';
import { Keys } from './keys';
import { ProxySwitch } from './proxy-switch';
import { Sessions } from './sessions';
import { Library, type Shelf } from './stored/library';
import type { Sitting } from './sweeps/sitting';
import { Tickets } from './tickets';
import { connectWindow } from './window/connection';
import { ImageUploads } from './window/image-uploads';

export interface ServiceOptions {
  vault?: KeyVault;
  home?: Home;
  /** Runs the desktops, in place of the engine that the settings name. */
  backend?: Backend;
}

/** The app without a window: what both hosts and the command line are built on. */
export class Service implements ServiceApi {
  readonly library: Library;
  readonly sessions: Sessions;
  readonly imports: Imports;
  readonly uploads: ImageUploads;
  readonly proxy: ProxySwitch;
  readonly bodies: Tickets<Buffer> = new Tickets();
  readonly downloads: Tickets<Download> = new Tickets();
  /** The session that a new window opens on. */
  focus?: string;
  private readonly windows = new Set<(message: Push) => void>();
  private readonly sittings = new Map<Sitting, Promise<unknown>>();
  private readonly stopCleanUp: () => void;

  static async create({ vault, home = findHome(), backend }: ServiceOptions = {}): Promise<Service> {
    // Bad settings are refused now, not at the first task.
    await loadSettings(home);
    return new Service({ ...home, backend }, await Keys.load(home, vault));
  }

  private constructor(
    readonly home: ServiceHome,
    readonly keys: Keys,
  ) {
    this.library = new Library(home);
    this.sessions = new Sessions(home, this.library, keys);
    this.imports = new Imports(home);
    this.uploads = new ImageUploads(home);
    this.proxy = new ProxySwitch(home, (proxy) => this.broadcast({ type: 'proxy', proxy }));
    this.stopCleanUp = startCleanUp(home);
  }

  readonly readShelf = coalesce(
    async (): Promise<Shelf> => this.library.list((await loadSettings(this.home)).models),
  );

  async listSessions(): Promise<SessionListing[]> {
    const { sessions } = await this.readShelf();
    return sessions.map((overview) => ({
      ...overview,
      hasDesktop: this.sessions.find(overview.id)?.sandbox !== undefined,
      readOnly: isSample(overview.id) || Boolean(overview.origin ?? overview.replay ?? overview.leftOut),
    }));
  }

  connect(push: (message: Push) => void): Connection {
    const { handlers, dispose } = connectWindow(this, push);
    this.windows.add(push);
    return {
      handlers,
      dispose: () => {
        this.windows.delete(push);
        dispose();
      },
    };
  }

  runInBackground(sitting: Sitting): void {
    const ended = sitting.run().catch(console.error);
    this.sittings.set(sitting, ended);
    void ended.then(() => this.sittings.delete(sitting));
  }

  /** Tells every window. */
  broadcast(message: Push): void {
    for (const push of this.windows) push(message);
  }

  async readImage(session: string, id: string, variant: ImageVariant): Promise<ServedImage | undefined> {
    if (session.startsWith(UNSENT_PREFIX))
      return this.uploads.readThumbnail(session.slice(UNSENT_PREFIX.length), id);
    try {
      const images = new ImageStore(this.library.folderOf(session));
      if (variant === 'full') return await readFull(images, id);
      return await readThumbnail(images, id, join(this.home.thumbnails, session));
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }

  takeBody(ticket: string): Buffer | undefined {
    return this.bodies.redeem(ticket);
  }

  takeDownload(ticket: string): Download | undefined {
    return this.downloads.redeem(ticket);
  }

  async openViewer(session: string): Promise<Duplex> {
    return this.sessions.supplierOf(session).openViewer();
  }

  /** Stops every sweep, session, import and recording of this process, and removes their containers. */
  async dispose(): Promise<void> {
    this.stopCleanUp();
    for (const sitting of this.sittings.keys()) sitting.stop();
    const closings = [
      ...this.sittings.values(),
      this.sessions.closeAll(),
      this.imports.discardAll(),
      this.proxy.stop(),
    ];
    // One failure is reported only once the others have had their time.
    await Promise.allSettled(closings);
    await Promise.all(closings);
  }
}
