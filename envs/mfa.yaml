# The workflow builds this environment itself, once, in the cache that studies share.
channels:
  - conda-forge
dependencies:
  - montreal-forced-aligner ==3.3.9
  - kalpy ==0.9.0
  - kaldi ==5.5.1172 cpu*
  - openfst ==1.8.4
  - pynini ==2.1.7
  - python 3.11.*
  - numpy 2.4.*
  - librosa 0.11.*
  - sqlalchemy 2.1.*
  - praatio 6.2.*
  - click 8.5.*
  - rich-click 1.9.*
  # An older sqlite overwrites the library that Python was built against.
  - sqlite >=3.45
