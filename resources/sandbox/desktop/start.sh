# Starts the desktop. The container lives as long as the X server does.
set -eu
desktop=/opt/afterimage/desktop

# A restarted container still has these from its last run.
rm -f /tmp/.X1-lock /tmp/.X11-unix/X1 /tmp/.vnc.sock

(
  until hsetroot -solid '#33475b' >/dev/null 2>&1; do sleep 0.02; done
  exec openbox --config-file "$desktop/openbox.xml" --startup "tint2 -c $desktop/tint2rc"
) &

# VNC listens on a socket file only, which the app reaches through `docker exec`.
exec Xtigervnc "$DISPLAY" -geometry "$SCREEN_SIZE" -depth 24 -dpi 96 -s 0 -noreset -nolisten tcp \
  -rfbport -1 -rfbunixpath /tmp/.vnc.sock -SecurityTypes None -AlwaysShared -AcceptSetDesktopSize=0
