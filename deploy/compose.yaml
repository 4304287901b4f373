# A fleet on one host: Postgres, Temporal, workers and the server. docs/fleet.md says how to start it.
name: stepwell

x-stepwell: &stepwell
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 35s # above the 20 s that a drain may take
  volumes:
    - ${APP:-./app}:/app:ro
  env_file:
    - path: app.env # the provider's key, and whatever else the agent reads
      required: false
  environment: &settings
    STEPWELL_FLEET: temporal:7233
    STEPWELL_JOURNAL: postgresql://stepwell@postgres:5432/stepwell
    PGPASSWORD: ${JOURNAL_PASSWORD:?choose a password for the journal's role}
    STEPWELL_MODEL: ${STEPWELL_MODEL:?name a model, such as openai:gpt-4o}
  depends_on:
    journal-schema:
      condition: service_completed_successfully
    temporal-namespace:
      condition: service_completed_successfully

services:
  server:
    <<: *stepwell
    command: [serve, --agent, "${AGENT:-agent.py}", --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *settings
      STEPWELL_TOKEN: ${STEPWELL_TOKEN:?choose the token that clients send}
    ports:
      - 127.0.0.1:${PORT:-8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
      interval: 10s

  worker:
    <<: *stepwell
    command: [worker, --code, /app]
    deploy:
      replicas: ${WORKERS:-3}

  journal-schema:
    <<: *stepwell
    command: [db, upgrade]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:18
    command: [postgres, -c, max_connections=300]
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the superuser}
      JOURNAL_PASSWORD: ${JOURNAL_PASSWORD:?choose a password for the journal's role}
      TEMPORAL_PASSWORD: ${TEMPORAL_PASSWORD:?choose a password for Temporal's role}
    volumes:
      - postgres:/var/lib/postgresql
      - ./databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1] # over TCP, which is shut until databases.sql has run
      interval: 2s
      retries: 60

  temporal-schema:
    image: temporalio/admin-tools:1.31.0
    environment:
      SQL_PASSWORD: ${TEMPORAL_PASSWORD:?choose a password for Temporal's role}
    entrypoint: [/bin/sh, -ec]
    command:
      - |
        upgrade() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db $$1"
          $$tool setup-schema -v 0.0
          $$tool update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        upgrade temporal temporal
        upgrade temporal_visibility visibility
    depends_on:
      postgres:
        condition: service_healthy

  # It asks its clients for no credentials, so its port is not published.
  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${TEMPORAL_PASSWORD:?choose a password for Temporal's role}
      BIND_ON_IP: 0.0.0.0
      NUM_HISTORY_SHARDS: "128" # fixed for good at the first start
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/config/dynamicconfig/stepwell.yaml
    volumes:
      - ./temporal.yaml:/etc/temporal/config/dynamicconfig/stepwell.yaml:ro
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 2s
      retries: 60
    depends_on:
      temporal-schema:
        condition: service_completed_successfully

  temporal-namespace:
    image: temporalio/admin-tools:1.31.0
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -c]
    command:
      - |
        for try in $$(seq 60); do
          temporal operator namespace describe --namespace default && exit
          temporal operator namespace create --namespace default --retention 1d || sleep 2
        done
        exit 1
    depends_on:
      temporal:
        condition: service_healthy

volumes:
  postgres:
