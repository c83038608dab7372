# hardwon's server. From the repository's root: docker build -f deploy/Dockerfile -t hardwon:0.2.0 .
FROM python:3.11-slim-trixie AS build
WORKDIR /source
RUN pip install --no-cache-dir "uv>=0.9,<1"
COPY . .
# The lock also lists the tests' packages. As constraints, it gives versions and hashes to those that are needed.
RUN uv venv /opt/hardwon/venv \
    && uv pip install --python /opt/hardwon/venv --constraints requirements.lock ".[server,s3,postgres,opensearch]"
# The embedding model (23 MB) is part of the image, so a container downloads nothing.
RUN HF_HOME=/opt/hardwon/models MEM_HOME="$(mktemp -d)" /opt/hardwon/venv/bin/mem embed \
    && chmod -R a+rX /opt/hardwon/models

FROM python:3.11-slim-trixie
# git is for sources of type git.
RUN apt-get update \
    && apt-get install -y --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /tmp hardwon \
    && install -d -o hardwon -g hardwon -m 700 /var/lib/hardwon
COPY --from=build /opt/hardwon /opt/hardwon
ENV PATH=/opt/hardwon/venv/bin:$PATH \
    MEM_HOME=/var/lib/hardwon \
    HF_HOME=/opt/hardwon/models \
    HF_HUB_OFFLINE=1
# A number, which Kubernetes can tell from root.
USER 10001:10001
VOLUME /var/lib/hardwon
EXPOSE 8377
HEALTHCHECK --start-period=10m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8377); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["mem"]
CMD ["serve", "--host", "0.0.0.0"]
