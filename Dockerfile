FROM node:20-bookworm-slim AS web
WORKDIR /src
COPY package.json package-lock.json .npmrc tsconfig.json ./
RUN npm ci --omit=dev --ignore-scripts
COPY web web
COPY extension extension
RUN node web/build.mjs /bundles

FROM rust:1.95-slim-bookworm AS server
WORKDIR /src
COPY . .
COPY --from=web /bundles /bundles
RUN FSB_WEB_DIR=/bundles cargo install --locked --path . --root /built && mkdir /data

FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=server /built/bin/fsb /usr/local/bin/fsb
# fly.io mounts a volume as the image's user, and Docker gives a fresh one this folder's owner.
COPY --from=server --chown=65532:65532 /data /data
USER 65532:65532
ENV PORT=3847 FSB_HOST=0.0.0.0 FSB_DATA_DIR=/data FSB_METRICS_ADDR=0.0.0.0:9091
EXPOSE 3847
ENTRYPOINT ["/usr/local/bin/fsb"]
CMD ["serve"]
