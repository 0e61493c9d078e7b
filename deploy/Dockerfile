# From the repository's root: docker build -f deploy/Dockerfile -t kueueui .
FROM python:3.15-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/kueueui && /opt/kueueui/bin/pip install --no-cache-dir /source

FROM python:3.15-slim-bookworm
# For `kueueui collect`. Keep it within one minor version of the cluster.
COPY --from=registry.k8s.io/kubectl:v1.34.3 /bin/kubectl /usr/local/bin/kubectl
COPY --from=build /opt/kueueui /opt/kueueui
RUN useradd --uid 10001 --no-create-home --home-dir /tmp kueueui && install -d -o kueueui -m 700 /data
ENV PATH=/opt/kueueui/bin:$PATH KUEUEUI_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
EXPOSE 8000
ENTRYPOINT ["kueueui"]
CMD ["serve", "--host", "0.0.0.0"]
