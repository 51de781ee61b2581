# One image for Label Studio, the ML backend and the connector: see docker-compose.yml.
# Another base must be like this one: Debian, with Python 3.14 and pip.
ARG BASE_IMAGE=python:3.14.8-slim-bookworm
FROM ${BASE_IMAGE}

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

COPY . /source
RUN pip install --constraint /source/constraints.txt uv \
    && uv pip install --system --no-cache --compile-bytecode \
        --constraints /source/constraints.txt --overrides /source/overrides.txt /source \
    && useradd --create-home --uid 1000 spanmend \
    && install --directory --owner spanmend /data

USER spanmend
WORKDIR /data
CMD ["spanmend", "--help"]
