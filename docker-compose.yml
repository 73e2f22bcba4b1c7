# SKILLSHELF_USER="$(id -u):$(id -g)" docker compose up
services:
  skillshelf:
    build: .
    command: ["--port", "${SKILLSHELF_PORT:-7545}"]
    user: "${SKILLSHELF_USER:?set it to your own ids, as the first line of docker-compose.yml shows}"
    working_dir: "${SKILLSHELF_PROJECT:-${HOME}}"
    environment:
      HOME: "${HOME}"
      CLAUDE_CONFIG_DIR:
      CODEX_HOME:
    ports:
      - "127.0.0.1:${SKILLSHELF_PORT:-7545}:${SKILLSHELF_PORT:-7545}"
    volumes:
      # At its own path, because links and plugin records are absolute. One mount, because a move cannot cross two.
      - "${HOME}:${HOME}"
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
