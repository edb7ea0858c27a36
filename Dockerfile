FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
# As constraints, the pins fix every version without installing the tools for development.
RUN python -m venv /opt/reviewplatform \
    && /opt/reviewplatform/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python:3.11-slim
# Not LibreOffice's -nogui packages, which crash on some documents with comments.
RUN apt-get update && apt-get install -y --no-install-recommends tesseract-ocr \
        libreoffice-writer libreoffice-calc libreoffice-impress \
        fonts-liberation fonts-noto-core fonts-wqy-microhei fonts-symbola \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/reviewplatform /opt/reviewplatform
RUN useradd --create-home --uid 1000 reviewplatform && install -d -o reviewplatform -m 700 /data
ENV PATH=/opt/reviewplatform/bin:$PATH PYTHONUNBUFFERED=1 REVIEWPLATFORM_DATA=/data
USER reviewplatform
WORKDIR /home/reviewplatform
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["reviewplatform"]
CMD ["serve", "--host", "0.0.0.0"]
