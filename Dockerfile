# This file has not been run: no Docker engine was at hand. Its steps are those of the package's own test.

FROM node:20-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm pack --pack-destination /tmp

FROM node:20-bookworm-slim
RUN --mount=from=build,source=/tmp,target=/packed \
    npm install --global /packed/legwork-*.tgz && npm cache clean --force && install -d -o node /data
USER node
ENV LEGWORK_DATA=/data
VOLUME /data
EXPOSE 4318
HEALTHCHECK --start-period=60s --timeout=15s \
    CMD ["node", "-e", "fetch('http://127.0.0.1:4318/api/health').then((reply) => process.exit(reply.ok ? 0 : 1))"]
# It will not start without LEGWORK_ADMIN_PASSWORD.
CMD ["legwork", "serve", "--host", "0.0.0.0"]
