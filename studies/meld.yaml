# MELD's transcripts and sentiments, with its own split and no audio.
results: ../results/meld
corpora:
  meld:
    path: ../../shared/data/meld_text/manifest.csv
    language: en
dialogue:
  corpus: meld
  language_model: distilbert/distilgpt2
  # The rate was chosen on dev at 900 steps, among 5e-5, 1e-4 and 2e-4, each constant and with this schedule.
  # The steps are what 2 CPU cores can do in about an hour and a half.
  training:
    {steps: 450, batch_size: 32, learning_rate: 1.0e-4, schedule: linear, warmup_steps: 50, evaluate_every: 75}
  variants:
    language_model: {model: language_model, current: [text], history: [text]}
    classifier: {model: classifier, current: [text]}
    serialized: {model: serialized, current: [text], history: [text, sentiment]}
    options:
      current: [text]
      history: [text, sentiment]
      speaker_marks: true
      sentiment_weight: 10
      sum_over_current: true
    # Only the two sentiments. On dev, this beat 450 steps, and 1,400 steps with a window of 8.
    labels: &labels
      current: [text]
      history: [sentiment]
      order: [current_sentiment, response_sentiment]
      speaker_marks: true
      sum_over_current: true
      training: {steps: 840, warmup_steps: 30, evaluate_every: 140}
    labels_unmarked: {<<: *labels, speaker_marks: false}
