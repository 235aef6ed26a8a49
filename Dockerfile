FROM python:3.14-slim

ENV BIOGP_CACHE_DIR=/var/cache/biogp PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1

COPY requirements.txt /tmp/biogp/
RUN pip install --requirement /tmp/biogp/requirements.txt

COPY . /tmp/biogp
RUN pip install --no-deps /tmp/biogp && rm -r /tmp/biogp \
    && useradd --create-home --uid 10001 biogp \
    && install --directory --owner biogp /var/cache/biogp

USER 10001
RUN python -c "from biogp.engine.fitting.solve import load_kernels as load; load('bioagp'); load('gp')"

# All that is written to, so that the rest may be read-only.
VOLUME /tmp /home/biogp

EXPOSE 8000
ENTRYPOINT ["biogp"]
# This needs BIOGP_API_KEYS; docker-compose.yml shows how to run without.
CMD ["serve", "--host", "0.0.0.0"]
