FROM python:3.11.14-slim-trixie AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/rumline \
    && /opt/rumline/bin/pip install --no-cache-dir --constraint constraints.txt ".[geo]"

FROM python:3.11.14-slim-trixie
# A new volume takes its owner from this directory.
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data rumline \
    && install -d -o rumline -g rumline /data
COPY --from=build /opt/rumline /opt/rumline
ENV PATH=/opt/rumline/bin:$PATH
ENV RUMLINE_DATA_DIR=/data
USER 10001:10001
WORKDIR /data
EXPOSE 8470 8471
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8471/healthz')"]
ENTRYPOINT ["rumline"]
CMD ["serve"]
