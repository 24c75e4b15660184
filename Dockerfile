# A Dataflow worker with newsmill and its weights: see docs/clusters.md.
# Beam's version and Python's must be those of the machine that submits the job.
FROM apache/beam_python3.11_sdk:2.78.0

COPY . /tmp/newsmill
RUN pip install --no-cache-dir --constraint /tmp/newsmill/constraints.txt "/tmp/newsmill[gcp]" \
    && rm -r /tmp/newsmill

# A tagger folder of release 0.2.0 needs spaCy's model: --build-arg SPACY_MODEL=1.
ARG SPACY_MODEL=0
ENV NEWSMILL_CACHE=/opt/newsmill-models
RUN [ "$SPACY_MODEL" = 0 ] || python -m transforms.annotation.spacy_model
