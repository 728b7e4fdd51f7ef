# RESD: improvised Russian dialogues with real audio. An actor keeps one emotion for a whole dialogue, so a
# history of sentiments gives the labels away. This shows that the full model runs, not that it understands.
results: ../results/resd
corpora:
  resd:
    path: ../../shared/data/resd/manifest.csv
    language: ru
dialogue:
  corpus: resd
  encoder: {model: facebook/wav2vec2-base-960h, layer: 6}
  language_model: distilbert/distilgpt2
  splits: {share: 0.16}
  training: {steps: 60, batch_size: 16, learning_rate: 1.0e-4, evaluate_every: 20}
  variants:
    full: {model: serialized, current: [text, speech], history: [text, speech, sentiment]}
