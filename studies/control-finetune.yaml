# The `frozen` variant of control-speech-classifier.yaml, after the encoder has been fine-tuned for emotion.
# The audio of the control's dev and test sets is kept out of the fine-tuning.
results: ../results/control-finetune
corpora:
  control:
    path: ../../shared/data/crema_d/control_dialogues.csv
    language: en
  crema_d:
    path: ../../shared/data/crema_d/manifest.csv
    language: en
dialogue:
  corpus: control
  encoder:
    model: facebook/wav2vec2-base-960h
    layer: 6
    finetune:
      corpus: crema_d
      training: {steps: 500, batch_size: 4, learning_rate: 5.0e-5, schedule: linear, warmup_steps: 40, evaluate_every: 100}
  language_model: distilbert/distilgpt2
  training: {steps: 150, batch_size: 16, learning_rate: 5.0e-5, schedule: linear, warmup_steps: 10, evaluate_every: 25}
  variants:
    tuned: {model: classifier, current: [text, speech], order: [current_sentiment]}
