# Stepwell from this checkout, for the server and the workers. Add your tools' own dependencies at the end.
FROM python:3.12-slim
ARG EXTRAS=temporal,server,a2a,providers,mcp,files
COPY pyproject.toml README.md LICENSE constraints.txt /source/
COPY src /source/src
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[$EXTRAS]" \
    && useradd --create-home stepwell
USER stepwell
WORKDIR /app
ENTRYPOINT ["stepwell"]
