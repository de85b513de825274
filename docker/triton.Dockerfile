# Triton with the bundled model. It holds the same server as `make triton`, and torch's wheels bring CUDA.
FROM python:3.12-slim-bookworm AS build
# cuda or cpu
ARG DEVICE=cuda
COPY . /src
COPY scripts/run_triton.py /opt/yeonri/scripts/run_triton.py
RUN python -m venv /opt/yeonri \
    && if [ "$DEVICE" = cuda ]; then package="/src[cuda]"; else package=/src; fi \
    && /opt/yeonri/bin/pip install --no-cache-dir "$package" \
    && /opt/yeonri/bin/python /opt/yeonri/scripts/run_triton.py --install-only \
    && /opt/yeonri/bin/yeonri export /opt/yeonri/model_repository --device "$DEVICE"

FROM python:3.12-slim-bookworm
COPY --from=build /opt/yeonri /opt/yeonri
# The last two let NVIDIA's container runtime and GKE supply the driver.
ENV PATH=/opt/yeonri/bin:$PATH \
    HOME=/tmp \
    USER=yeonri \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64
USER 10001:10001
EXPOSE 8000 8001 8002
ENTRYPOINT ["python", "/opt/yeonri/scripts/run_triton.py", "--host=0.0.0.0"]
