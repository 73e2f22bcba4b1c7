FROM python:3.11-slim
# git tells which skills a project tracks.
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*
COPY . /src
RUN pip install --no-cache-dir -c /src/constraints.txt /src && rm -rf /src
# The agent cannot call a program in here, so the router and the alerts refuse to install their hooks.
ENV SKILLSHELF_IN_CONTAINER=1
# Every address inside the container; docker-compose.yml publishes it on the host's loopback only.
ENTRYPOINT ["skillshelf", "serve", "--bind", "0.0.0.0", "--no-browser"]
