# The demo: synthetic speech and small models, through the same rules as a real study.
# For a study of your own, start from `paralin init` or from a file in studies/.
results: results/demo
corpora:
  english: {format: synthetic, language: en, alignment: {method: train}}
  mandarin: {format: synthetic, language: zh, alignment: {method: train}}
  russian: {format: synthetic, language: ru, alignment: {method: train}}
vowels:
  corpora: [english, mandarin, russian]
  encoder: {model: facebook/wav2vec2-base-960h, layer: 6}
  clusters: [25, 50, 100]
dialogue:
  corpus: english
  encoder: {model: facebook/wav2vec2-base-960h, layer: 6}
  language_model: distilbert/distilgpt2
  window: 2
  splits: {share: 0.2}
  training: {steps: 30, batch_size: 8, learning_rate: 3.0e-4, evaluate_every: 10}
  variants:
    full: {model: serialized, current: [text, speech], history: [text, speech, sentiment]}
