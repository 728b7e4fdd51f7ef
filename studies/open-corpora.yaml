# The vowel study on three open corpora of acted speech: German, English and Polish. With no `path`, each
# corpus is downloaded whole. nEMO's licence (CC BY-NC-SA 4.0) allows no commercial use.
results: ../results/open-corpora-full
corpora:
  emodb: {format: emodb, alignment: {method: train}}
  crema_d: {format: crema_d, alignment: {method: train}}
  nemo: {format: nemo, alignment: {method: train}}
vowels:
  corpora: [emodb, crema_d, nemo]
  encoder: {model: facebook/wav2vec2-base-960h, layer: 6}
  clusters: [100, 500, 2000]
  main_k: 100
