# The nightly run on one host. docs/cluster.md says how to start it, and what has been tested.
name: vpoker

x-service: &service
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  init: true

x-checks: &checks { interval: 15s, timeout: 10s, retries: 4, start_period: 90s }

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: prefect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD, in letters and digits}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: { <<: *checks, test: [CMD, pg_isready, -U, prefect] }

  prefect:
    <<: *service
    command: prefect server start --host 0.0.0.0 --port 4200
    environment:
      PREFECT_API_DATABASE_CONNECTION_URL: postgresql+asyncpg://prefect:${POSTGRES_PASSWORD}@postgres:5432/prefect
      PREFECT_SERVER_API_AUTH_STRING: ${PREFECT_AUTH:?set PREFECT_AUTH to user:password}
      PREFECT_UI_API_URL: http://127.0.0.1:4200/api
    ports: ["127.0.0.1:4200:4200"]
    depends_on: { postgres: { condition: service_healthy } }
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:4200/api/health')"]

  # Whoever reaches a Dask scheduler can run code on it, so it has no published port.
  scheduler:
    <<: *service
    command: dask scheduler --host 0.0.0.0 --port 8786 --no-dashboard --dashboard-address 127.0.0.1:8787
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8787/health')"]

  worker:
    <<: *service
    # Without a limit each worker would count on all of the host's memory.
    command: >-
      dask worker tcp://scheduler:8786 --nthreads 1 --memory-limit 3GiB --no-dashboard --dashboard-address 127.0.0.1:0
    deploy: { replicas: 2, resources: { limits: { memory: 3G } } }
    depends_on: { scheduler: { condition: service_healthy } }
    healthcheck:
      <<: *checks
      test:
        - CMD
        - python
        - -c
        - "import psutil; assert any(c.raddr and c.raddr.port == 8786 for c in psutil.net_connections())"

  schedule:
    <<: *service
    command: >-
      vpoker schedule /paytables --cron "${VPOKER_CRON:-0 2 * * *}" --timezone ${VPOKER_TIMEZONE:-UTC}
      --scheduler tcp://scheduler:8786 --out "${VPOKER_STORE:-/data/nightly}"
    environment:
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_API_AUTH_STRING: ${PREFECT_AUTH}
      PREFECT_UI_URL: http://127.0.0.1:4200 # The address that the log gives. No browser knows the name `prefect`.
      VPOKER_NOTIFY: ${VPOKER_NOTIFY:-}
      # For a VPOKER_STORE of s3://bucket/prefix. Each is passed on only if it is set.
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_DEFAULT_REGION:
      AWS_ENDPOINT_URL:
    volumes: ["runs:/data", "${VPOKER_PAYTABLES:-../paytables}:/paytables:ro"]
    depends_on:
      prefect: { condition: service_healthy }
      scheduler: { condition: service_healthy }
    healthcheck: { <<: *checks, test: [CMD, prefect, deployment, ls], timeout: 30s, interval: 60s }

volumes: { postgres: {}, runs: {} }
