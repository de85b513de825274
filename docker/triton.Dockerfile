# NVIDIA's Triton with the bundled model. It and torch are built for CUDA 13, which needs driver 580 or later.
FROM nvcr.io/nvidia/tritonserver:26.12-py3
# cuda or cpu
ARG DEVICE=cuda
COPY . /src
# Our packages go in a folder that comes first on Python's path, so none of the image's own is replaced.
# NumPy is left out of it: the Python backend works only with the kind that it was built for, which is the image's.
# hadolint ignore=DL3013
RUN if [ "$DEVICE" = cuda ]; then set -- torch==2.13.0; fi \
    && python3 -m pip install --no-cache-dir --target /opt/yeonri/packages "/src" "$@" \
    && rm -r /opt/yeonri/packages/numpy /opt/yeonri/packages/numpy[.-]* \
    && packages=$(python3 -c "import site; print(site.getsitepackages()[0])") \
    && echo "import sys; sys.path.insert(0, '/opt/yeonri/packages')" > "$packages/yeonri.pth" \
    && python3 -m yeonri export /opt/yeonri/model_repository --device "$DEVICE" \
    && install -D /src/scripts/run_triton.py /opt/yeonri/scripts/run_triton.py \
    && rm -r /src
ENV HOME=/tmp \
    USER=yeonri \
    ORT_DISABLE_TELEMETRY=1
USER 10001:10001
EXPOSE 8000 8001 8002
ENTRYPOINT ["python3", "/opt/yeonri/scripts/run_triton.py", "--server=/opt/tritonserver", "--host=0.0.0.0"]
