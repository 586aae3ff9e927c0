# `afterimage sandbox build` makes this base image.
FROM afterimage-sandbox:latest

USER root
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends jq python3-yaml \
 && rm -rf /var/lib/apt/lists/*

# Sessions run as uid 1000. The base image's CMD starts the desktop, so set no CMD or ENTRYPOINT.
USER 1000:1000
RUN echo 'greeting: hello' > /home/user/Documents/example.yaml
