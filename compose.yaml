# Till's services apart, over RabbitMQ. docs/scaling.md says how to start it.
name: till

x-settings: &settings
  TILL_DATABASE_URL: postgres://till:${POSTGRES_PASSWORD:?see docs/scaling.md}@postgres:5432/postgres
  TILL_TRANSPORT: rabbitmq
  TILL_BROKER_URL: amqp://till:${RABBITMQ_PASSWORD:?see docs/scaling.md}@rabbitmq:5672/

x-till: &till
  build: .
  environment: *settings
  restart: unless-stopped
  read_only: true
  stop_grace_period: 15s
  depends_on:
    postgres: { condition: service_healthy }
    rabbitmq: { condition: service_started } # orders wait in the log until it answers

services:
  api:
    <<: *till
    command: [serve, --services, "api,catalog,notifications"]
    environment:
      <<: *settings
      TILL_ADMIN_KEY: ${TILL_ADMIN_KEY:?see docs/scaling.md}
    ports: ["127.0.0.1:8080:8080"]
  orders:
    <<: *till
    command: [serve, --services, orders]
  inventory:
    <<: *till
    command: [serve, --services, inventory]
  wallet:
    <<: *till
    command: [serve, --services, wallet]
  shipping:
    <<: *till
    command: [serve, --services, shipping]
  invoicing:
    <<: *till
    command: [serve, --services, invoicing]

  postgres:
    image: postgres:17
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: till
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/scaling.md}
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      # Over TCP, which the server that sets up a new volume does not answer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, till]
      interval: 2s
      retries: 30

  rabbitmq:
    image: rabbitmq:4
    hostname: rabbitmq # its data is kept under the node's name
    environment:
      RABBITMQ_DEFAULT_USER: till
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:?see docs/scaling.md}
    volumes: ["rabbitmq:/var/lib/rabbitmq"]
    restart: unless-stopped

volumes:
  postgres:
  rabbitmq:
