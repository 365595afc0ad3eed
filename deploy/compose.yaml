# Two nodes, on ports 3847 and 3848 of this machine. Put a proxy that ends TLS in front of them.
#   POSTGRES_PASSWORD=$(openssl rand -hex 16) docker compose -f deploy/compose.yaml up
services:
  one: &node
    build: ..
    restart: unless-stopped
    ports: ["127.0.0.1:3847:3847"]
    environment:
      - DATABASE_URL=postgres://fsb:${POSTGRES_PASSWORD}@postgres/fsb
      - REDIS_URL=redis://redis
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }
  two:
    <<: *node
    ports: ["127.0.0.1:3848:3847"]
  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      - POSTGRES_USER=fsb
      - POSTGRES_PASSWORD=${POSTGRES_PASSWORD:?set it, and keep it}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "fsb"]
      interval: 2s
      retries: 30
  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # It stores nothing.
    command: ["redis-server", "--save", ""]
volumes:
  postgres:
