# One server on PostgreSQL and OpenSearch, on one machine. See docs/deployment.md.
name: hardwon

services:
  server:
    image: hardwon:0.2.0
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # `mem token create` writes config.yaml, so the volume gets a copy of its own at the first start.
    entrypoint:
      - sh
      - -ec
      - '[ -e "$$MEM_HOME/config.yaml" ] || cat /etc/hardwon/config.yaml > "$$MEM_HOME/config.yaml"; exec mem "$$@"'
      - mem
    command: [serve, --host, 0.0.0.0]
    environment:
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:?put one in deploy/.env}
    ports: ["127.0.0.1:8377:8377"]  # Plain HTTP: put a proxy with TLS in front.
    volumes:
      - home:/var/lib/hardwon
      - ./compose.config.yaml:/etc/hardwon/config.yaml:ro
    networks: [default, storage]
    depends_on:
      postgres: {condition: service_healthy}
      opensearch: {condition: service_healthy}
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 1m
    restart: unless-stopped

  postgres:
    image: pgvector/pgvector:0.8.6-pg18
    environment:
      POSTGRES_USER: hardwon
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql"]
    networks: [storage]
    shm_size: 1gb  # A parallel HNSW build uses shared memory.
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=hardwon]  # While it initialises, it has only a socket file.
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  opensearch:
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      node.store.allow_mmap: "false"  # It would need vm.max_map_count raised on the host.
      # Query Insights would keep what was asked for seven days, beyond the reach of `mem forget`.
      search.insights.top_queries.latency.enabled: "false"
      search.insights.top_queries.cpu.enabled: "false"
      search.insights.top_queries.memory.enabled: "false"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
      DISABLE_SECURITY_PLUGIN: "true"  # It publishes no port, and its network is internal.
    volumes: ["opensearch:/usr/share/opensearch/data"]
    networks: [storage]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"]
      interval: 10s
      start_period: 3m
    restart: unless-stopped

networks:
  storage:
    internal: true

volumes:
  home:  # Holds the log: the one to back up.
  postgres:
  opensearch:
