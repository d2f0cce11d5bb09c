# PROJECT=/path/to/my-project DATABASE_PASSWORD=... docker compose -f deploy/compose.yaml up
x-deskwork: &deskwork
  build: {context: .., dockerfile: deploy/Dockerfile}
  environment:
    DESKWORK_DATABASE_URL: postgresql://deskwork:${DATABASE_PASSWORD:?}@database/deskwork
  env_file:
    - {path: "${PROJECT:?}/.env", required: false}
  volumes:
    - ${PROJECT:?}:/project
  depends_on:
    database: {condition: service_healthy}
  restart: unless-stopped
  stop_grace_period: 60s # longer than --grace and the 20 s after it

services:
  server:
    <<: *deskwork
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
  worker:
    <<: *deskwork
    command: [worker]
    deploy: {replicas: 3}
  database:
    image: postgres:15
    environment:
      POSTGRES_USER: deskwork
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, deskwork]
      interval: 5s
    restart: unless-stopped

volumes:
  database:
