/**
 * What the main process imports from 'electron'. Each part implements a slice of Electron's own typings, which
 * `npm run check` holds it to, and throws where Electron documents that a call comes too early or too late.
 */
import { EventEmitter } from 'node:events';
import type * as Electron from 'electron';
import { Page } from './page';

/** Emits an event that listeners may prevent, and says whether one did. */
export function isPrevented(emitter: EventEmitter, name: string, details: object = {}): boolean {
  let defaultPrevented = false;
  const event: Pick<Electron.Event, 'preventDefault'> = {
    preventDefault(): void {
      defaultPrevented = true;
    },
  };
  emitter.emit(name, { ...details, ...event });
  return defaultPrevented;
}

function requireReady(ready: boolean, call: string): void {
  if (app.isReady() !== ready) throw new Error(`${call} must be called ${ready ? 'after' : 'before'} ready.`);
}

type AppSlice = Pick<Electron.App, 'enableSandbox' | 'exit' | 'isReady' | 'quit' | 'setPath' | 'whenReady'>;

class App extends EventEmitter implements AppSlice {
  readonly paths = new Map<string, string>();
  sandboxed = false;
  exitCode: number | undefined;
  #ready = false;

  enableSandbox(): void {
    requireReady(false, 'enableSandbox');
    this.sandboxed = true;
  }
  setPath(name: string, path: string): void {
    this.paths.set(name, path);
  }
  isReady(): boolean {
    return this.#ready;
  }
  async whenReady(): Promise<void> {
    await new Promise(setImmediate);
    this.#ready = true;
  }
  quit(): void {
    for (const window of BrowserWindow.all.splice(0)) window.webContents.page?.destroy();
    if (!isPrevented(this, 'will-quit')) this.exit(0);
  }
  exit(code = 0): void {
    this.exitCode = code;
  }
}

class Protocol implements Pick<Electron.Protocol, 'handle' | 'registerSchemesAsPrivileged'> {
  schemes: Electron.CustomScheme[] = [];
  readonly #handlers = new Map<string, Parameters<Electron.Protocol['handle']>[1]>();

  registerSchemesAsPrivileged(schemes: Electron.CustomScheme[]): void {
    requireReady(false, 'registerSchemesAsPrivileged');
    this.schemes = schemes;
  }
  handle(...[scheme, handler]: Parameters<Electron.Protocol['handle']>): void {
    requireReady(true, 'protocol.handle');
    this.#handlers.set(`${scheme}:`, handler);
  }
  /** What a page gets for this address. */
  async fetch(url: string): Promise<Response> {
    const handler = this.#handlers.get(new URL(url).protocol);
    if (!handler) throw new Error(`ERR_UNKNOWN_URL_SCHEME loading ${url}`);
    return handler(new Request(url));
  }
}

type RequestHandler = Parameters<Electron.Session['setPermissionRequestHandler']>[0];
type CheckHandler = Parameters<Electron.Session['setPermissionCheckHandler']>[0];

class Session implements Pick<Electron.Session, 'setPermissionCheckHandler' | 'setPermissionRequestHandler'> {
  onRequest: RequestHandler = null;
  onCheck: CheckHandler = null;

  setPermissionRequestHandler(handler: RequestHandler): void {
    this.onRequest = handler;
  }
  setPermissionCheckHandler(handler: CheckHandler): void {
    this.onCheck = handler;
  }
}

type WindowOpenHandler = Parameters<Electron.WebContents['setWindowOpenHandler']>[0];
type ContentsSlice = Pick<Electron.WebContents, 'getURL' | 'loadURL' | 'reload' | 'setWindowOpenHandler'>;

class WebContents extends EventEmitter implements ContentsSlice {
  page: Page | undefined;
  onWindowOpen: WindowOpenHandler | undefined;
  #url = '';

  constructor(private readonly preferences: Electron.WebPreferences = {}) {
    super();
  }
  getURL(): string {
    return this.#url;
  }
  async loadURL(url: string): Promise<void> {
    const response = await protocol.fetch(url);
    if (!response.ok) throw new Error(await response.text());
    this.#url = url;
    this.page = new Page(url, this.preferences.preload, ipcMain);
  }
  reload(): void {
    this.page?.destroy();
    void this.loadURL(this.#url);
  }
  setWindowOpenHandler(handler: WindowOpenHandler): void {
    this.onWindowOpen = handler;
  }
  crash(): void {
    this.page?.destroy();
    this.page = undefined;
    this.emit('render-process-gone', {}, {
      reason: 'crashed',
      exitCode: 1,
    } satisfies Electron.RenderProcessGoneDetails);
  }
}

export class BrowserWindow implements Pick<Electron.BrowserWindow, 'isVisible' | 'loadURL' | 'show'> {
  static readonly all: BrowserWindow[] = [];
  readonly webContents: WebContents;
  #visible: boolean;

  constructor(readonly options: Electron.BrowserWindowConstructorOptions) {
    requireReady(true, 'new BrowserWindow');
    this.#visible = options.show ?? true;
    this.webContents = new WebContents(options.webPreferences);
    BrowserWindow.all.push(this);
    app.emit('web-contents-created', {}, this.webContents);
  }
  loadURL(url: string): Promise<void> {
    return this.webContents.loadURL(url);
  }
  show(): void {
    this.#visible = true;
  }
  isVisible(): boolean {
    return this.#visible;
  }
}

type Template = Parameters<typeof Electron.Menu.buildFromTemplate>[0];

export class Menu {
  static application: Menu | undefined;

  private constructor(readonly template: Template) {}

  static buildFromTemplate(template: Template): Menu {
    if (template.some(({ label, role, type }) => !label && !role && !type))
      throw new TypeError('Invalid template for MenuItem: must have at least one of label, role or type');
    return new Menu(template);
  }
  static setApplicationMenu(menu: Menu): void {
    Menu.application = menu;
  }
}

export const app = new App();
export const protocol = new Protocol();
export const session = { defaultSession: new Session() };
export const ipcMain = new EventEmitter();

export const dialog: Pick<Electron.Dialog, 'showMessageBox' | 'showOpenDialog'> = {
  showOpenDialog: async () => ({ canceled: true, filePaths: [] }),
  showMessageBox: async () => ({ response: 0, checkboxChecked: false }),
};

/** A keyring whose cipher reverses the bytes. */
export const safeStorage: Omit<
  Electron.SafeStorage,
  'decryptString' | 'encryptString' | 'setUsePlainTextEncryption'
> = {
  getSelectedStorageBackend: () => (app.isReady() ? 'gnome_libsecret' : 'unknown'),
  isEncryptionAvailable: () => app.isReady(),
  isAsyncEncryptionAvailable: async () => app.isReady(),
  encryptStringAsync: async (text) => Buffer.from(text).reverse(),
  decryptStringAsync: async (sealed) => ({
    result: Buffer.from(sealed).reverse().toString(),
    shouldReEncrypt: false,
  }),
};
