# KueueUI on PostgreSQL and Redis, on this machine's loopback. See docs/team.md.
name: kueueui

x-kueueui: &kueueui
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    DATABASE_URL: postgresql://kueueui:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/kueueui
    REDIS_URL: redis://redis:6379/0
    KUEUEUI_SECRET_KEY: ${KUEUEUI_SECRET_KEY:?set it in deploy/.env}
    KUEUEUI_URL: ${KUEUEUI_URL:-http://localhost:8000}
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  web:
    <<: *kueueui
    command: [serve, --host, 0.0.0.0, --no-worker, --no-link]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 30s

  worker:
    <<: *kueueui
    command: [worker]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: kueueui
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, kueueui]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # Holds only reminders to look at the database, so it needs no disk.
  redis:
    image: redis:8
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    restart: unless-stopped

volumes:
  database:
