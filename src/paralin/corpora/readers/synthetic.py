"""The demo corpus, which the workflow synthesises and writes as a manifest."""

from dataclasses import replace

from paralin.corpora.readers import manifest

FORMAT = replace(manifest.FORMAT, credit="Synthetic speech, made with eSpeak NG.", synthetic=True)
