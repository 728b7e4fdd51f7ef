# MELD's transcripts and sentiments, with its own split and no audio.
results: ../results/meld
corpora:
  meld:
    path: ../../shared/data/meld_text/manifest.csv
    language: en
dialogue:
  corpus: meld
  language_model: distilbert/distilgpt2
  seeds: [0, 1, 2]
  # Chosen on dev among the learning rates 5e-5, 1e-4 and 2e-4, each constant and with this schedule.
  training:
    {steps: 900, batch_size: 32, learning_rate: 1.0e-4, schedule: linear, warmup_steps: 50, evaluate_every: 100}
  variants:
    language_model: {model: language_model, current: [text], history: [text]}
    classifier: {model: classifier, current: [text]}
    serialized: {model: serialized, current: [text], history: [text, sentiment]}
