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
    REVIEWPLATFORM_URL: ${REVIEWPLATFORM_URL:-http://localhost:${PORT:-8000}}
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

  jobs:
    <<: *reviewplatform
    command: ["worker", "jobs"]
    deploy:
      replicas: 2 # So that a short job never waits behind a long load.

  postgres:
    image: postgres:17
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
