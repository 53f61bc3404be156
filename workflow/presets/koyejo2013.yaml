# Koyejo & Poldrack (2013). docs/methods.md lists what the paper leaves open.
models: [svm, logistic, ridge, popularity]
splits: [image]
scaling: none
stratify: true
