# Source this from bash, as root. `start_engine` runs a private Docker engine until the shell exits, and
# points DOCKER_HOST at it. It needs neither a bridge network nor a container registry.

start_engine() {
  # A short path, because the names of the sockets under it are limited to about 100 bytes.
  engine_dir=$(mktemp -d /tmp/engine.XXXXXX)
  export DOCKER_HOST="unix://$engine_dir/docker.sock"
  dockerd --host "$DOCKER_HOST" --pidfile "$engine_dir/pid" \
    --data-root "$engine_dir/data" --exec-root "$engine_dir/exec" \
    --bridge=none --iptables=false --ip-forward=false --ip-masq=false >"$engine_dir/log" 2>&1 &
  engine_pid=$!
  trap stop_engine EXIT

  local deadline=$((SECONDS + 60))
  until docker version >/dev/null 2>&1; do
    if ((SECONDS > deadline)) || ! kill -0 "$engine_pid" 2>/dev/null; then
      echo "The Docker engine did not start. Its log:" >&2
      cat "$engine_dir/log" >&2
      return 1
    fi
    sleep 0.2
  done

  # Stands in for pulling the sandbox's base image.
  mmdebstrap --quiet --variant=apt bookworm - | docker import - debian:bookworm-slim
}

stop_engine() {
  kill "$engine_pid" 2>/dev/null || true
  wait "$engine_pid" || true
  # The engine leaves the host's network namespace mounted here after a build.
  umount "$engine_dir/exec/netns/default" 2>/dev/null || true
  rm -rf --one-file-system "$engine_dir" || true
}
