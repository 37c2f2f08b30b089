# From the top of the checkout: docker build -f deploy/Dockerfile -t video-poker-pipeline .
FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY pyproject.toml uv.lock README.md LICENSE ./
COPY pipeline pipeline
COPY flows flows
COPY paytables paytables
RUN UV_PROJECT_ENVIRONMENT=/opt/vpoker uv sync --locked --no-dev --no-editable

FROM python:3.12-slim
RUN useradd --create-home --uid 10001 vpoker && install -d -o vpoker /data
COPY --from=build /opt/vpoker /opt/vpoker
# Dask would have glibc hand back freed memory at once, which doubles the CPU that a unit takes.
# With more than one arena, the thread that runs units would get a heap of its own, which keeps nothing.
ENV MALLOC_ARENA_MAX=1 MALLOC_TRIM_THRESHOLD_=268435456 MALLOC_MMAP_THRESHOLD_=33554432
ENV PATH=/opt/vpoker/bin:$PATH \
    DO_NOT_TRACK=1 \
    PREFECT_SERVER_ANALYTICS_ENABLED=false \
    PREFECT_UI_STATIC_DIRECTORY=/home/vpoker/ui
USER vpoker
WORKDIR /data
CMD ["vpoker", "run", "--out", "/data"]
