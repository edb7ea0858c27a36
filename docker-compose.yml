# The team set-up. Put POSTGRES_PASSWORD in .env, then: docker compose up --build
name: reviewplatform

x-reviewplatform: &reviewplatform
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://reviewplatform@postgres/reviewplatform
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database and put it in .env}
    REDIS_URL: redis://redis:6379/0
    REVIEWPLATFORM_METRICS_TOKEN: ${REVIEWPLATFORM_METRICS_TOKEN:-}
    REVIEWPLATFORM_URL: ${REVIEWPLATFORM_URL:-http://localhost:${PORT:-8000}}
    REVIEWPLATFORM_OCR_LANGUAGES: ${REVIEWPLATFORM_OCR_LANGUAGES:-}
    REVIEWPLATFORM_EXTRACTORS: ${REVIEWPLATFORM_EXTRACTORS:-}
    REVIEWPLATFORM_ANALYZE_LOADS: ${REVIEWPLATFORM_ANALYZE_LOADS:-}
    REVIEWPLATFORM_ENCODER: ${REVIEWPLATFORM_ENCODER:-}
    REVIEWPLATFORM_SECOND_FACTOR: ${REVIEWPLATFORM_SECOND_FACTOR:-}
    REVIEWPLATFORM_IDLE_MINUTES: ${REVIEWPLATFORM_IDLE_MINUTES:-}
    REVIEWPLATFORM_OIDC_ISSUER: ${REVIEWPLATFORM_OIDC_ISSUER:-}
    REVIEWPLATFORM_OIDC_CLIENT_ID: ${REVIEWPLATFORM_OIDC_CLIENT_ID:-}
    REVIEWPLATFORM_OIDC_CLIENT_SECRET: ${REVIEWPLATFORM_OIDC_CLIENT_SECRET:-}
    REVIEWPLATFORM_OIDC_NAME: ${REVIEWPLATFORM_OIDC_NAME:-}
    REVIEWPLATFORM_MAIL_URL: ${REVIEWPLATFORM_MAIL_URL:-}
    REVIEWPLATFORM_MAIL_FROM: ${REVIEWPLATFORM_MAIL_FROM:-}
    REVIEWPLATFORM_PROXIES: ${REVIEWPLATFORM_PROXIES:-}
    REVIEWPLATFORM_HSTS: ${REVIEWPLATFORM_HSTS:-}
    REVIEWPLATFORM_S3_URL: ${REVIEWPLATFORM_S3_URL:-}
    REVIEWPLATFORM_S3_ENDPOINT: ${REVIEWPLATFORM_S3_ENDPOINT:-}
    REVIEWPLATFORM_S3_REGION: ${REVIEWPLATFORM_S3_REGION:-}
    REVIEWPLATFORM_S3_KEY_ID: ${REVIEWPLATFORM_S3_KEY_ID:-}
    REVIEWPLATFORM_S3_SECRET: ${REVIEWPLATFORM_S3_SECRET:-}
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *reviewplatform
    command: ["web", "--host", "0.0.0.0", "--port", "${PORT:-8000}"]
    ports:
      - "127.0.0.1:${PORT:-8000}:${PORT:-8000}"

  training:
    <<: *reviewplatform
    command: ["worker", "training"]
    cpu_shares: 128 # Reviewers' requests come first. Niceness counts for nothing between containers.

  jobs:
    <<: *reviewplatform
    command: ["worker", "jobs"]
    cpu_shares: 64
    deploy:
      replicas: 2 # So that a short job never waits behind a long load.

  postgres:
    image: postgres:17
    # By default, its log would quote each statement that fails, with any document's text in it.
    command: ["postgres", "-c", "log_min_error_statement=panic", "-c", "log_error_verbosity=terse"]
    restart: unless-stopped
    environment:
      POSTGRES_USER: reviewplatform
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database and put it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # By TCP: during its first start, the server answers on its socket before it is ready.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "reviewplatform"]
      interval: 2s
      retries: 30

  redis:
    image: redis:7.2
    restart: unless-stopped
    # Nothing needs saving: the database knows what is still to do.
    command: ["redis-server", "--save", ""]
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
