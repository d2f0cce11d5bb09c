# Build from the deskwork checkout: docker build -f deploy/Dockerfile .
FROM python:3.11-slim
ARG EXTRAS=documents,kafka,mcp,memory,pdf,postgres,redis,s3,server,web
COPY pyproject.toml constraints.txt README.md LICENSE /deskwork/
COPY src /deskwork/src
RUN pip install --no-cache-dir --constraint /deskwork/constraints.txt "/deskwork[$EXTRAS]" \
    && useradd --create-home --uid 1000 deskwork
USER deskwork
WORKDIR /project
EXPOSE 8000
ENTRYPOINT ["deskwork"]
CMD ["serve", "--host", "0.0.0.0"]
