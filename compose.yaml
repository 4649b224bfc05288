# A tax firm's set-up. docs/tax-firms.md says what goes into .env, and how to run it.
name: voran

x-service: &service
  build: .
  init: true
  restart: unless-stopped

x-environment: &environment
  VORAN_LOG: json
  VORAN_DATABASE_URL: postgresql://voran:${DATABASE_PASSWORD:?}@database:5432/voran
  VORAN_SECRETS_KEY: ${SECRETS_KEY:?}
  VORAN_GATEWAY_URL: http://gateway:8750
  VORAN_GATEWAY_TOKEN: ${GATEWAY_TOKEN:?}
  VORAN_GATEWAY_ALLOW_HTTP: "1" # the network between these containers is private
  VORAN_URL: ${VORAN_URL:-http://localhost:8470}

x-application: &application
  <<: *service
  environment: *environment
  env_file:
    - path: voran.env # any further variables, such as those for S3
      required: false
  volumes: ["data:/data"]
  stop_grace_period: 20s
  depends_on:
    database: { condition: service_healthy }
    gateway: { condition: service_healthy }

services:
  web:
    <<: *application
    command: voran serve --host 0.0.0.0 --port 8470 --no-scheduler
    ports: ["127.0.0.1:8470:8470"]
    healthcheck:
      test: curl --fail --silent http://127.0.0.1:8470/health
      interval: 10s

  worker:
    <<: *application
    command: voran worker
    scale: 2

  # There is only ever one.
  gateway:
    <<: *service
    command: voran gateway --host 0.0.0.0 --port 8750 ${GATEWAY_OPTIONS---practice}
    environment:
      VORAN_LOG: json
      VORAN_GATEWAY_TOKEN: ${GATEWAY_TOKEN:?}
      VORAN_GATEWAY_ALLOW_HTTP: "1"
    volumes: ["gateway:/gateway"]
    stop_grace_period: 200s # it lets a running send finish
    healthcheck:
      test: curl --fail --silent http://127.0.0.1:8750/health
      interval: 10s

  database:
    image: postgres:17
    command: postgres -c tcp_keepalives_idle=60 # so that a worker that vanishes soon loses its locks
    restart: unless-stopped
    environment:
      POSTGRES_USER: voran
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username voran
      interval: 5s

volumes:
  data:
  database:
  gateway:
