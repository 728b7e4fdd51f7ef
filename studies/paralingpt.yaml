# Every experiment of Lin et al. (2024), "Paralinguistics-Enhanced Large Language Modeling of Spoken Dialogue".
results: ../results/paralingpt
corpora:
  switchboard:
    format: switchboard
    # The folder that holds Switchboard-1 (LDC97S62), its transcripts and speaker tables, and LDC2020T14.
    path: /path/to/switchboard
dialogue:
  corpus: switchboard
  encoder: {model: facebook/wav2vec2-large-robust, layer: 12}
  language_model: microsoft/DialoGPT-medium
  window: 4
  max_tokens: 320
  seeds: [0]  # Add seeds for the spread between runs. Each variant and seed is a job of its own.
  training: {steps: 100000, batch_size: 32, learning_rate: 1.0e-4}
  variants:
    # Table 1, rows 4 to 15
    chance: {model: chance}
    lm: {model: language_model, current: [text], history: []}
    lm_history: {model: language_model, current: [text], history: [text]}
    classifier_text: {model: classifier, current: [text]}
    classifier_speech:
      model: classifier
      current: [speech]
      # The paper gives no settings for this one. A rate of 1e-4 with no warm-up is high for the encoder.
      training: {steps: 20000, learning_rate: 1.0e-5, warmup_steps: 500, clip_norm: 1.0}
    classifier_both: {model: classifier, current: [text, speech]}
    text: {model: serialized, current: [text], history: []}
    text_history: {model: serialized, current: [text], history: [text]}
    text_sentiments: {model: serialized, current: [text], history: [text, sentiment]}
    speech: {model: serialized, current: [text, speech], history: []}
    speech_history: {model: serialized, current: [text, speech], history: [text, speech]}
    full: {model: serialized, current: [text, speech], history: [text, speech, sentiment]}

    # Table 3: other task orders, on the inputs of text_sentiments
    reversed:
      current: [text]
      history: [text, sentiment]
      order: [response_text, response_sentiment, current_sentiment]
    no_current:
      current: [text]
      history: [text, sentiment]
      order: [response_sentiment, response_text]

    # Figure 3: shorter windows for text_history
    window_1: {current: [text], history: [text], window: 1}
    window_2: {current: [text], history: [text], window: 2}
    window_3: {current: [text], history: [text], window: 3}
