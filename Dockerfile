# docker build --target cpu -t tabbot .
# docker build --target cuda -t tabbot .    (run it with --gpus all)

FROM python:3.13-slim AS base
RUN useradd --create-home --uid 10001 tabbot && install -d -m 700 -o tabbot /state
ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore TABBOT_STATE_DIR=/state
WORKDIR /state
VOLUME /state
HEALTHCHECK --start-period=90s CMD python -c \
    "import urllib.request as r; r.urlopen('http://127.0.0.1:${TABBOT_HTTP_PORT:-8765}/healthz')"
ENTRYPOINT ["tabbot"]
CMD ["run"]

# The gpu extra brings CUDA and cuDNN as wheels, so only the driver comes from the host.
FROM base AS cuda
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
RUN --mount=target=/source,rw pip install --constraint /source/requirements.lock "/source[gpu]"
USER tabbot

FROM base AS cpu
RUN --mount=target=/source,rw pip install --constraint /source/requirements.lock "/source[cpu]"
USER tabbot
