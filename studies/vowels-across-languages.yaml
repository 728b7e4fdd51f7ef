# Mote, Naini, Robinson, Richerson and Busso: "Analysis of Phonetic Level Similarities Across Languages in
# Emotional Speech". Fill in the three paths. Everything else is the paper's, or a default.
results: ../results/vowels-across-languages
corpora:
  msp_podcast: {format: msp_podcast, path: /path/to/MSP-PODCAST-Publish-1.11}
  biic_podcast: {format: biic_podcast, path: /path/to/BIIC-Podcast}
  dusha: {format: dusha, path: /path/to/dusha}
vowels:
  corpora: [msp_podcast, biic_podcast, dusha]
  # The last layer of WavLM Large, fine-tuned to recognise emotions in MSP-Podcast.
  encoder:
    model: microsoft/wavlm-large
    finetune: {corpus: msp_podcast}
  clusters: [500, 2000, 4000]
  emotions: [happiness, neutral, sadness, anger]
  sample: {sentences: 10000}
  # The paper reports a like picture with Whisper, and names no size. To see for yourself:
  # compare:
  #   whisper: {encoder: {model: openai/whisper-large-v3}}
