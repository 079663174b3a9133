FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/piyaz-gql
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY cypher cypher
COPY piyaz_gql piyaz_gql
RUN /opt/piyaz-gql/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim-bookworm
COPY --from=build /opt/piyaz-gql /opt/piyaz-gql
# Not PIYAZ_GQL_DATA_DIR, which cannot be set together with NEO4J_URI.
ENV PATH=/opt/piyaz-gql/bin:$PATH \
    PIYAZ_GQL_HOST=0.0.0.0 \
    XDG_DATA_HOME=/var/lib \
    PIYAZ_GQL_STATE_DIR=/var/lib/piyaz-gql/state \
    PIYAZ_GQL_CACHE_DIR=/var/cache/piyaz-gql
RUN useradd --uid 10001 --create-home piyaz \
    && install -d -o piyaz -g piyaz /var/lib/piyaz-gql "$PIYAZ_GQL_CACHE_DIR"
USER 10001

# Fetched now, so that a container needs no network to start.
RUN python -c "from piyaz_gql.embedded.artifacts import fetch; \
from piyaz_gql.settings import Settings; fetch('browser', Settings().cache_dir)"

EXPOSE 8000
# http.client, since urllib would send the request to a proxy in the environment.
HEALTHCHECK --interval=10s --timeout=10s --start-period=120s CMD ["python", "-c", "\
import http.client, os; \
server = http.client.HTTPConnection('127.0.0.1', int(os.getenv('PIYAZ_GQL_PORT') or 8000)); \
server.request('GET', '/readyz'); raise SystemExit(server.getresponse().status != 200)"]
ENTRYPOINT ["piyaz-gql"]
CMD ["serve"]
