FROM debian:bookworm-slim AS base
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl python3 && rm -rf /var/lib/apt/lists/*

FROM base AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv
COPY . /source
RUN python3 -m venv /opt/voran && /opt/voran/bin/pip install --no-cache-dir --constraint /source/constraints.txt '/source[s3]'

FROM base
COPY --from=build /opt/voran /opt/voran
RUN useradd --uid 10001 --create-home voran && install -d -o voran -g voran -m 700 /data /gateway && ln -s /opt/voran/bin/voran /usr/local/bin/voran
USER voran
ENV LANG=C.UTF-8 VORAN_HOME=/data VORAN_GATEWAY_HOME=/gateway VORAN_URL=http://localhost:8470
# Two volumes, since the gateway's journal must never be restored with the data.
VOLUME /data /gateway
EXPOSE 8470
CMD ["voran", "serve", "--host", "0.0.0.0"]
