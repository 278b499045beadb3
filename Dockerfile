# The relay. docs/hosting.md says how to run it.

FROM rust:1.95-slim-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --profile server --locked -p retick-relay

FROM debian:bookworm-slim
# A new volume takes its owner and mode from this folder.
RUN install -d -o 10001 -g 10001 -m 0700 /data
COPY --from=build /src/target/server/retick-relay /usr/local/bin/retick-relay
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENV RETICK_DATA_DIR=/data
ENV RETICK_METRICS=0.0.0.0:9464
VOLUME /data
EXPOSE 40000/udp 9464/tcp
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["retick-relay", "health"]
ENTRYPOINT ["retick-relay"]
