# This file has not been run: no Docker engine was at hand.
# Set both passwords, in the environment or in .env. POSTGRES_PASSWORD goes into a URL, so keep it to letters and digits.

services:
  legwork:
    build: .
    environment:
      DATABASE_URL: postgres://legwork:${POSTGRES_PASSWORD:?}@postgres/legwork
      LEGWORK_ADMIN_PASSWORD: ${LEGWORK_ADMIN_PASSWORD:?}
    # On loopback, for a proxy with TLS to stand in front of.
    ports: ["127.0.0.1:4318:4318"]
    depends_on:
      postgres: { condition: service_healthy }
    init: true
    restart: unless-stopped
    stop_grace_period: 35s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: legwork
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256m
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "legwork"]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  postgres:
