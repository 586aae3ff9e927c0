# Valid for the classic builder and BuildKit, on amd64 and arm64.
FROM debian:bookworm-slim

RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      tigervnc-standalone-server socat tini python3 python3-xlib \
      openbox tint2 hsetroot librsvg2-common gnome-themes-extra gtk2-engines-pixbuf \
      firefox-esr xterm mousepad pcmanfm \
      fonts-dejavu-core fonts-liberation2 fonts-wqy-microhei fonts-noto-color-emoji \
      ca-certificates curl less nano procps unzip xclip \
 && rm -rf /var/lib/apt/lists/*

COPY desktop /opt/afterimage/desktop
COPY helper /opt/afterimage/helper

# The helper runs under another name, so that `pkill python` in the sandbox spares it.
RUN cd /opt/afterimage \
 && find . -type f -exec sed -i 's/\r$//' {} + \
 && chmod -R u=rwX,go=rX . \
 && ln -s /usr/bin/python3 runtime \
 && install -D -m 644 desktop/firefox-policies.json /etc/firefox/policies/policies.json \
 && install -D -m 644 desktop/firefox-prefs.js /etc/firefox-esr/afterimage.js \
 && install -D -m 644 desktop/firefox.cfg /usr/lib/firefox-esr/firefox.cfg \
 && install -D -m 644 desktop/gtk.ini /etc/gtk-3.0/settings.ini \
 && install -D -m 644 desktop/gtkrc /etc/gtk-2.0/gtkrc \
 && install -D -m 644 desktop/themerc /usr/share/themes/Afterimage/openbox-3/themerc \
 && cat desktop/xterm.resources >> /etc/X11/app-defaults/XTerm \
 && install -d -m 1777 /tmp/.X11-unix \
 && useradd --create-home --uid 1000 --shell /bin/bash user \
 && install -d -o user -g user /home/user/Documents /home/user/Downloads

ENV DISPLAY=:1 LANG=C.UTF-8 SHELL=/bin/bash SCREEN_SIZE=1280x800 GSETTINGS_BACKEND=keyfile NO_AT_BRIDGE=1
USER 1000:1000
WORKDIR /home/user
CMD ["tini", "--", "sh", "/opt/afterimage/desktop/start.sh"]
