# The API beside the official Neo4j image. Put two secrets in .env, then start it:
#
#   echo "NEO4J_PASSWORD=$(openssl rand -hex 24)" >> .env
#   echo "PIYAZ_GQL_ADMIN_TOKEN=$(openssl rand -hex 24)" >> .env
#   docker compose up --detach --wait
#
# Commands then take the second secret as PIYAZ_GQL_TOKEN, and `piyaz-gql open` signs a browser in.
name: piyaz-gql

services:
  api:
    build: .
    restart: unless-stopped
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set it in .env or the environment, to 8 or more letters and digits}
      PIYAZ_GQL_ADMIN_TOKEN: ${PIYAZ_GQL_ADMIN_TOKEN:?set it in .env or the environment, to a secret of 24 or more characters}
      PIYAZ_GQL_WORKERS: ${PIYAZ_GQL_WORKERS:-1}
    ports:
      - 127.0.0.1:${PIYAZ_GQL_PORT:-8000}:8000
    healthcheck: # the test is the Dockerfile's, on /readyz
      interval: 5s
      start_period: 120s
    stop_grace_period: 45s # requests under way get 35 seconds to finish
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  neo4j:
    image: neo4j:2026.08.1
    restart: unless-stopped
    # In a setting's name, "_" stands for "." and "__" for "_".
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it in .env or the environment, to 8 or more letters and digits}
      # Left on, these call home or broadcast on the LAN.
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      # Statements carry index hints, so planning them again as the graph grows only adds pauses.
      NEO4J_dbms_cypher_statistics__divergence__threshold: "1.0"
      NEO4J_internal_cypher_replan__algorithm: none
      NEO4J_server_memory_heap_max__size: ${PIYAZ_GQL_HEAP_MB:-1024}m
      NEO4J_server_memory_pagecache_size: ${PIYAZ_GQL_PAGE_CACHE_MB:-512}m
    volumes:
      - neo4j-data:/data
    healthcheck:
      # The password goes by the environment, so that no list of processes shows it.
      test:
        - CMD-SHELL
        - NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}" cypher-shell "RETURN 1"
      interval: 15s
      timeout: 30s
      retries: 5
      start_period: 120s
    stop_grace_period: 60s

volumes:
  neo4j-data:
