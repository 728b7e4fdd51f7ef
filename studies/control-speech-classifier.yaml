# The control of control-dialogues.yaml, heard by a frozen encoder and by one that is trained whole.
results: ../results/control-speech-classifier
corpora:
  control:
    path: ../../shared/data/crema_d/control_dialogues.csv
    language: en
dialogue:
  corpus: control
  encoder: {model: facebook/wav2vec2-base-960h, layer: 6}
  language_model: distilbert/distilgpt2
  training: {steps: 150, batch_size: 16, learning_rate: 5.0e-5, schedule: linear, warmup_steps: 10, evaluate_every: 25}
  variants:
    frozen: {model: classifier, current: [text, speech], order: [current_sentiment]}
    speech_classifier:
      model: classifier
      current: [speech]
      order: [current_sentiment]
      training: {steps: 500, batch_size: 4, learning_rate: 2.0e-5, warmup_steps: 40, clip_norm: 1, evaluate_every: 100}
