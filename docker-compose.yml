# The team deployment. docs/deployment.md says how to fill .env and what has been tested.
name: spanmend

x-spanmend: &spanmend
  image: spanmend # label-studio builds it, and the other two share it
  pull_policy: never # a public image of that name would be a stranger's
  init: true
  restart: unless-stopped

x-public-url: &public-url ${SPANMEND_PUBLIC_URL:-http://localhost:${SPANMEND_PUBLIC_PORT:-8080}}

x-corpus: &corpus
  type: bind
  source: ${SPANMEND_CORPUS:?set SPANMEND_CORPUS to the folder that holds the corpus}
  target: /corpus
  read_only: true

services:
  postgres:
    image: postgres:15.14-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: label_studio
      POSTGRES_DB: label_studio
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD to a random password}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, label_studio]
      interval: 5s
      retries: 20

  label-studio:
    <<: *spanmend # the image holds the release of Label Studio that spanmend is tested with
    build: .
    command: [label-studio, start, --no-browser, --internal-host, 0.0.0.0, --port, "8080"]
    ports:
      - ${SPANMEND_BIND:-127.0.0.1}:${SPANMEND_PUBLIC_PORT:-8080}:8080
    environment:
      DJANGO_SETTINGS_MODULE: connector.embedded.child.settings # they keep the server from calling out
      DJANGO_DB: postgresql
      POSTGRE_HOST: postgres
      POSTGRE_PORT: "5432"
      POSTGRE_NAME: label_studio
      POSTGRE_USER: label_studio
      POSTGRE_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD to a random password}
      LABEL_STUDIO_BASE_DATA_DIR: /data
      LABEL_STUDIO_USERNAME: ${LABEL_STUDIO_USERNAME:-admin@localhost}
      LABEL_STUDIO_PASSWORD: ${LABEL_STUDIO_PASSWORD:?set LABEL_STUDIO_PASSWORD to a random password}
      LABEL_STUDIO_USER_TOKEN: ${LABEL_STUDIO_API_KEY:?set LABEL_STUDIO_API_KEY to 40 random hex digits}
      LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN: "true"
      LABEL_STUDIO_DISABLE_SIGNUP_WITHOUT_LINK: "true"
      LABEL_STUDIO_CORS_ALLOW_ALL_ORIGINS: "false"
      LABEL_STUDIO_CSRF_TRUSTED_ORIGINS: *public-url
      LABEL_STUDIO_LOCAL_FILES_SERVING_ENABLED: "false"
      LABEL_STUDIO_COLLECT_ANALYTICS: "false"
      LABEL_STUDIO_LATEST_VERSION_CHECK: "false"
      LABEL_STUDIO_SENTRY_DSN: ""
      LABEL_STUDIO_FRONTEND_SENTRY_DSN: ""
      LABEL_STUDIO_TASK_LOCK_TTL: "900"
      LABEL_STUDIO_EDITOR_KEYMAP: '{"annotation:submit": {"key": "enter", "mac": "enter"}}'
    volumes:
      - label-studio:/data
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/health/')"]
      interval: 10s
      start_period: 5m

  backend:
    <<: *spanmend
    command: [spanmend, backend, /corpus, --host, 0.0.0.0, --port, "9090"]
    environment:
      SPANMEND_BACKEND_SECRET: ${SPANMEND_BACKEND_SECRET:?set SPANMEND_BACKEND_SECRET to a random password}
    volumes:
      - *corpus
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9090/health')"]
      interval: 10s
      start_period: 15m # it trains its tagger before it listens

  connector:
    <<: *spanmend
    command: [spanmend, review, /corpus, --no-browser, --backend-url, "http://backend:9090"]
    stop_signal: SIGINT # it then pulls the last verdicts and writes /data/corrected
    stop_grace_period: 5m
    environment:
      LABEL_STUDIO_URL: http://label-studio:8080
      LABEL_STUDIO_API_KEY: ${LABEL_STUDIO_API_KEY:?set LABEL_STUDIO_API_KEY to 40 random hex digits}
      SPANMEND_PUBLIC_URL: *public-url
      SPANMEND_BACKEND_SECRET: ${SPANMEND_BACKEND_SECRET:?set SPANMEND_BACKEND_SECRET to a random password}
    volumes:
      - *corpus
      - review:/data
    depends_on:
      label-studio: {condition: service_healthy}
      backend: {condition: service_healthy}
    healthcheck: # a running review holds this lock
      test: [CMD-SHELL, "test -f .spanmend/server.lock && ! flock --nonblock .spanmend/server.lock true"]
      interval: 30s
      start_period: 1m

volumes:
  postgres:
  label-studio:
  review:
