# The gateway, with the bundled model. It encodes in process, or in Triton when YEONRI_TRITON is set.
FROM python:3.12-slim-bookworm AS requirements
COPY pyproject.toml docker/requirements.py /src/
RUN python /src/requirements.py /src/pyproject.toml triton tracing > /src/requirements.txt

FROM python:3.12-slim-bookworm
# Dependencies have a layer of their own, which a change to the code does not build or push again.
COPY --from=requirements /src/requirements.txt /src/
RUN python -m venv /opt/yeonri \
    && /opt/yeonri/bin/pip install --no-cache-dir -r /src/requirements.txt
COPY . /src
RUN /opt/yeonri/bin/pip install --no-cache-dir --no-deps "/src" && rm -r /src
# Numba compiles for the node's own CPU at the first start, and keeps the code for the next.
ENV PATH=/opt/yeonri/bin:$PATH \
    HOME=/tmp \
    NUMBA_CACHE_DIR=/tmp/numba \
    ORT_DISABLE_TELEMETRY=1 \
    YEONRI_HOST=0.0.0.0
USER 10001:10001
EXPOSE 50051 8080
ENTRYPOINT ["yeonri"]
CMD ["serve"]
