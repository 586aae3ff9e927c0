// A build keeps old chunks for the sake of an app that is running. What gets packed must have none.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { appPaths } from '../electron/paths';

rmSync(join(appPaths.root, 'out'), { recursive: true, force: true });
