# The study that results/open-corpora publishes: subsets of three open corpora, which that folder's README
# describes. For the whole corpora, see open-corpora.yaml.
results: ../results/open-subsets
corpora:
  emodb:
    path: ../../shared/data/emodb/manifest.csv
    language: de
    alignment: {method: train}
    credit: >-
      A subset of EmoDB. Burkhardt F, Paeschke A, Rolfes M, Sendlmeier WF, Weiss B. A database of German
      emotional speech. Interspeech 2005.
    licence: CC0-1.0, as audEERING's republication states
  crema_d:
    path: ../../shared/data/crema_d/manifest.csv
    language: en
    alignment: {method: train}
    credit: >-
      A subset of CREMA-D. Cao H, Cooper DG, Keutmann MK, Gur RC, Nenkova A, Verma R. CREMA-D: crowd-sourced
      emotional multimodal actors dataset. IEEE Transactions on Affective Computing 5(4), 2014.
    licence: Open Database License 1.0; contents under the Database Contents License 1.0
  nemo:
    path: ../../shared/data/nemo/manifest.csv
    language: pl
    alignment: {method: train}
    credit: >-
      A subset of nEMO. Christop I. nEMO: dataset of emotional speech in Polish. LREC-COLING 2024.
    licence: CC BY-NC-SA 4.0
vowels:
  corpora: [emodb, crema_d, nemo]
  encoder: {model: facebook/wav2vec2-base-960h, layer: 6}
  clusters: [100, 500, 2000]
  main_k: 100
