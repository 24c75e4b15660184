# A Dataflow worker with newsmill, its weights and spaCy's model: see docs/clusters.md.
# Beam's version and Python's must be those of the machine that submits the job.
FROM apache/beam_python3.11_sdk:2.78.0

ENV NEWSMILL_CACHE=/opt/newsmill-models
COPY . /tmp/newsmill
RUN pip install --no-cache-dir --constraint /tmp/newsmill/constraints.txt "/tmp/newsmill[gcp]" \
    && rm -r /tmp/newsmill \
    && python -m transforms.annotation.spacy_model
