# The full image has the compiler that better-sqlite3 needs where no prebuilt binary can be fetched.
FROM node:22-bookworm AS build
WORKDIR /opt/hearth
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates git procps tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node -m 0700 /state \
  && install -d -o node -g node /workspace \
  && ln -s /opt/hearth/dist/hearth.cjs /usr/local/bin/hearth
COPY --from=build /opt/hearth/package.json /opt/hearth/LICENSE /opt/hearth/
COPY --from=build /opt/hearth/node_modules /opt/hearth/node_modules
COPY --from=build /opt/hearth/migrations /opt/hearth/migrations
COPY --from=build /opt/hearth/dist /opt/hearth/dist

USER node
ENV HEARTH_HOME=/state
# A new volume starts with this config, so that the container does not end when the daemon is idle.
RUN echo '{ "idleExitSeconds": 0 }' > /state/config.json
VOLUME /state
WORKDIR /workspace
# tini reaps the processes that the agent's commands leave behind.
ENTRYPOINT ["tini", "--", "hearth"]
CMD ["daemon", "run"]
