# Every job that uses the Action from a branch builds this cold. The two stages build side by side.
ARG BASE_IMAGE=python:3.13-slim

FROM ${BASE_IMAGE} AS packages
COPY requirements/image.txt requirements/runtime.txt requirements/clouds.txt /tmp/
RUN python3 -m pip install --quiet --disable-pip-version-check --root-user-action ignore --no-cache-dir \
        --require-hashes --only-binary :all: --target /tmp/uv --requirement /tmp/image.txt \
    && python3 -m venv --without-pip /opt/venv \
    && /tmp/uv/bin/uv pip install --quiet --no-cache --python /opt/venv/bin/python \
        --require-hashes --only-binary :all: --no-deps --requirement /tmp/runtime.txt --requirement /tmp/clouds.txt

FROM ${BASE_IMAGE}
# Perl is half of what git brings, and none of the git commands that we run uses it.
RUN apt-get update -qq \
    && apt-get install -qq --no-install-recommends -o Dpkg::Use-Pty=0 git >/dev/null \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt /usr/share/perl /usr/lib/*/perl /usr/lib/*/libperl.so* \
        /usr/share/doc /usr/share/locale /usr/share/man
COPY --from=packages /opt/venv /opt/venv
COPY entrypoint.py scripts/warm_up.py /opt/consensus-review/
COPY reviewer /opt/consensus-review/reviewer
RUN /opt/venv/bin/python -I /opt/consensus-review/warm_up.py

# The working directory is the pull request's checkout, if there is one. With -I, nothing is imported from it.
ENTRYPOINT ["/opt/venv/bin/python", "-I", "/opt/consensus-review/entrypoint.py"]
