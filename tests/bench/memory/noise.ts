import { bash } from '../../support/fake-api';

/** Covers the screen, and paints new noise at each click: as much as makes a PNG of about 1 MB. */
const PAINTER = `
import os
from Xlib import X, display
WIDTH, HEIGHT, STRIP = 640, 480, 40
server = display.Display()
screen = server.screen()
window = screen.root.create_window(
    0, 0, screen.width_in_pixels, screen.height_in_pixels, 0, screen.root_depth,
    background_pixel=0, override_redirect=True, event_mask=X.ButtonPressMask)
pen = window.create_gc()
window.map()
server.sync()
open('/tmp/painting', 'w').close()
while server.next_event():
    for top in range(0, HEIGHT, STRIP):
        window.put_image(pen, 0, top, WIDTH, STRIP, X.ZPixmap, 24, 0, os.urandom(WIDTH * STRIP * 4))
    server.flush()
`;

export const START_NOISE = bash(
  `python3 - <<'END' &${PAINTER}END\nuntil [ -e /tmp/painting ]; do sleep 0.1; done`,
);
