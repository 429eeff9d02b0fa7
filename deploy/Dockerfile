# From the repository's root: docker build --file deploy/Dockerfile --tag skillwatch .
# With `--build-context program=FOLDER`, it takes the skillwatch in that folder and compiles nothing.
ARG BASE=debian:bookworm-slim

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM scratch AS program
COPY --from=build /source/target/release/skillwatch /

FROM $BASE
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates chromium-headless-shell \
        fonts-liberation fonts-noto-cjk fonts-noto-color-emoji git openssh-client tini \
    && rm -r /var/lib/apt/lists \
    && useradd --uid 10001 --home-dir /tmp skillwatch \
    && install -d /etc/skillwatch \
    && install -d -o skillwatch /var/lib/skillwatch
COPY --from=program /skillwatch /usr/bin/
USER 10001
EXPOSE 7700
# Chromium leaves orphans, which an init process has to reap.
ENTRYPOINT ["/usr/bin/tini", "--", "/usr/bin/skillwatch", "--dir", "/etc/skillwatch"]
CMD ["serve"]
