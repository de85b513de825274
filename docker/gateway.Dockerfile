# The gateway, with the bundled model. It encodes in process, or in Triton when YEONRI_TRITON is set.
FROM python:3.12-slim-bookworm AS build
COPY . /src
RUN python -m venv /opt/yeonri \
    && /opt/yeonri/bin/pip install --no-cache-dir "/src[triton]"

FROM python:3.12-slim-bookworm
COPY --from=build /opt/yeonri /opt/yeonri
# Numba compiles for the node's own CPU at the first start, and refuses to run without a folder to cache in.
ENV PATH=/opt/yeonri/bin:$PATH \
    HOME=/tmp \
    NUMBA_CACHE_DIR=/tmp/numba \
    YEONRI_HOST=0.0.0.0
USER 10001:10001
EXPOSE 50051 8080
ENTRYPOINT ["yeonri"]
CMD ["serve"]
