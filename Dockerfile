# Serves a bundle that is mounted at /artifacts. See docs/serving.md.
FROM python:3.12-slim

WORKDIR /src
COPY pyproject.toml README.md LICENSE requirements-lock.txt ./
COPY src ./src
RUN pip install --no-cache-dir --constraint requirements-lock.txt ".[serve]" \
    && useradd --create-home --uid 10001 recommender

USER 10001
WORKDIR /home/recommender
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
# This address needs MOVIE_RETRIEVAL_TOKEN: without it the server refuses to start.
ENTRYPOINT ["movie-retrieval", "serve", "--artifacts", "/artifacts", "--host", "0.0.0.0"]
